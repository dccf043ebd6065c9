// SPDX-License-Identifier: BSD-3-Clause
#include "results/rows.hpp"

#include <algorithm>

#include "model/identity.hpp"
#include "results/labels.hpp"
#include "results/ranks.hpp"
#include "support/hash.hpp"

namespace clsweep {
namespace {

/// Oldest first. A record of an earlier release has one that is null.
std::vector<Json> recipes_in(const Json& record) {
  auto recipes = field_or(record, "other_recipes", std::vector<Json>());
  recipes.push_back(field_or(record, "recipe", Json()));
  return recipes;
}

/// A record of an earlier release has no recipe. It counts as a ready case unless it has a matrix.
bool is_ready_case(const Json& record) {
  return record.contains("recipe") ? record["recipe"]["kind"] == "case" : !record.contains("nnz");
}

}  // namespace

std::string Rows::row_of(const Json& record) const {
  return fmt::format("{}{} {}", to_text(record["design"]), bench_of(record),
                     set_ups_.number_of(record));
}

std::size_t Rows::add(SharedRecord record) {
  set_ups_.add(*record);
  Problem& problem = problem_for(*record);
  std::set<Problem*> affected{&problem};
  const auto measured_at = field<std::string>(*record, "measured_at");
  const auto note_sources = [&](const Json& recipe) {
    for (const auto& [name, hash] : sources_of(*record, recipe)) {
      Source& source = sources_[name];
      // Without a recipe, the latest measurement counts, whenever it was last reused.
      if (source.hash != hash && (!recipe.is_null() || source.measured_at < measured_at)) {
        affected.insert(source.problems.begin(), source.problems.end());
        source.hash = hash;
      }
      source.measured_at = std::max(source.measured_at, measured_at);
      source.problems.insert(&problem);
    }
  };
  std::ranges::for_each(recipes_in(*record), note_sources);
  if (field_or(*record, "recipe_added_later", false)) {
    note_sources(nullptr);
  }
  const std::string origin = origin_of(*record);
  if (record->contains("recipe") && origin.empty()) {
    file_names_.try_emplace((*record)["recipe"]["file"], (*record)["recipe"]["name"]);
  }

  if (record->contains("recipe") && !is_ready_case(*record)) {
    problem.made_from = (*record)["recipe"];
  }

  const auto [row, is_new] = problem.rows.try_emplace(row_of(*record), records_.size());
  (is_new ? records_.emplace_back() : records_[row->second]) = record;
  const SharedRecord earlier = std::exchange(problem.latest[origin], record);
  const bool is_as_before =
      earlier && recipes_in(*earlier) == recipes_in(*record) && problem.shown.contains(origin);
  if (is_as_before && affected.size() == 1) {
    return 0;
  }
  std::size_t withdrawn = 0;
  std::set<std::string> families;
  for (Problem* each : affected) {
    withdrawn += update_shown(*each);
    families.insert(each->family);
  }
  for (const std::string& family : families) {
    std::ranges::for_each(families_.at(family), [](const Problem* each) { each->label.clear(); });
  }
  return withdrawn;
}

bool Rows::still_holds(const Json& record, const Json& recipe) const {
  return std::ranges::all_of(sources_of(record, recipe), [&](const auto& source) {
    return sources_.at(source.first).hash == source.second;
  });
}

/// Returns how many rows are no longer shown.
std::size_t Rows::update_shown(Problem& problem) {
  const std::set<std::string> before = std::exchange(problem.shown, {});
  for (const auto& latest : problem.latest) {
    const Json& record = *latest.second;
    if (std::ranges::any_of(recipes_in(record),
                            [&](const Json& recipe) { return still_holds(record, recipe); })) {
      problem.shown.insert(latest.first);
    }
  }
  return std::ranges::count_if(problem.rows, [&](const auto& row) {
    const std::string origin = origin_of(*records_[row.second]);
    return before.contains(origin) && !problem.shown.contains(origin);
  });
}

Rows::Problem& Rows::problem_for(const Json& record) {
  const std::string content = content_of(record);
  Problem*& problem = by_content_[content];
  if (problem == nullptr) {
    problem = families_[family_of(record)].emplace_back(
        &problems_.emplace_back(Problem{hash_of(content), family_of(record), {}, {}, {}, ""}));
  }
  return *problem;
}

const Rows::Problem& Rows::problem_of(const Json& record) const {
  return *by_content_.at(content_of(record));
}

bool Rows::is_shown(const Json& record) const {
  return problem_of(record).shown.contains(origin_of(record));
}

bool Rows::shows(const Json& record) const {
  if (!by_content_.contains(content_of(record)) || !is_shown(record)) {
    return false;
  }
  const Problem& problem = problem_of(record);
  const auto row = problem.rows.find(row_of(record));
  return row != problem.rows.end() &&
         measurement_of(*records_[row->second]) == measurement_of(record);
}

std::vector<const Json*> Rows::records() const {
  std::vector<const Json*> shown;
  for (const SharedRecord& record : records_) {
    if (is_shown(*record)) {
      shown.push_back(record.get());
    }
  }
  return shown;
}

Contest Rows::contest_of(const Json& record) const {
  std::map<std::size_t, const Json*> rivals;
  const std::size_t set_up = set_ups_.number_of(record);
  for (const auto& [row, place] : problem_of(record).rows) {
    const Json& other = *records_[place];
    if (is_ranked(record) && is_ranked(other) && other["device"] == record["device"] &&
        other["cache"] == record["cache"] && set_ups_.number_of(other) == set_up &&
        is_shown(other)) {
      rivals[place] = &other;
    }
  }
  Contest contest;
  std::ranges::transform(rivals, std::back_inserter(contest),
                         [](const auto& rival) { return rival.second; });
  return contest;
}

std::vector<Json> Rows::recipes_of(const Json& record) const {
  const auto problem = by_content_.find(content_of(record));
  if (problem == by_content_.end() || !problem->second->latest.contains("")) {
    return {};
  }
  const Json& latest = *problem->second->latest.at("");
  std::vector<Json> recipes = recipes_in(latest);
  std::erase_if(recipes, [&](const Json& recipe) {
    return recipe.is_null() || !still_holds(latest, recipe);
  });
  return recipes;
}

/// A record of it, with the first of its recipes that still holds.
Json Rows::example_of(const Problem& problem) const {
  Json example = *problem.latest.at(*problem.shown.begin());
  for (const Json& recipe : recipes_in(example)) {
    if (!recipe.is_null() && still_holds(example, recipe)) {
      example["recipe"] = recipe;
      break;
    }
  }
  // A bundle's copy of a case does not rename the files that it was made from.
  if (is_ready_case(example) && !problem.made_from.is_null()) {
    example["recipe"] = problem.made_from;
  }
  return example;
}

const std::string& Rows::label_of(const Json& record) const {
  const Problem& wanted = problem_of(record);
  if (wanted.label.empty()) {
    std::vector<Problem*> family = families_.at(wanted.family);
    std::erase_if(family, [](const Problem* problem) { return problem->shown.empty(); });
    std::vector<Json> examples;
    std::ranges::transform(family, std::back_inserter(examples),
                           [&](const Problem* problem) { return example_of(*problem); });
    const std::vector<std::string> labels = labels_of(examples);
    for (std::size_t index = 0; index < family.size(); ++index) {
      family[index]->label = labels[index];
    }
  }
  return wanted.label;
}

std::optional<std::string> Rows::name_of_file(const std::string& file) const {
  const auto found = file_names_.find(file);
  return found != file_names_.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace clsweep
