// SPDX-License-Identifier: BSD-3-Clause
#include "results/rows.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "results/labels.hpp"
#include "support/hash.hpp"

namespace clsweep {
namespace {

/// Joins texts so that different lists of texts give different keys.
template <typename... Parts>
std::string key_of(const Parts&... parts) {
  std::string key;
  ((key += parts, key += '\0'), ...);
  return key;
}

std::string name_key(const Record& record) {
  return key_of(record.id.operation, record.plain_name());
}

std::string content_key(const Record& record) {
  return key_of(name_key(record), record.id.precision, record.problem.case_hash);
}

/// A design has one row for each device, slot, set-up, cache mode and machine.
std::string row_key(const Record& record, std::size_t set_up) {
  const Bench& bench = record.bench;
  return key_of(
      record.id.design, bench.device, bench.cache, record.origin(),
      fmt::format("{} {} {}", bench.device_index.value_or(0), bench.emulated.value, set_up));
}

/// Lists the recipes of a problem, oldest first.
std::vector<std::optional<Recipe>> recipes_in(const Problem& problem) {
  std::vector<std::optional<Recipe>> recipes(problem.other_recipes.begin(),
                                             problem.other_recipes.end());
  recipes.push_back(problem.recipe);
  return recipes;
}

/// Without a recipe, a problem counts as a ready case unless it has a matrix.
bool is_ready_case(const Problem& problem) {
  return problem.recipe ? problem.recipe->kind == "case" : !problem.dimensions.contains("nnz");
}

}  // namespace

std::map<std::string, std::string> sources_of(const Record& record,
                                              const std::optional<Recipe>& recipe) {
  const Problem& problem = record.problem;
  const std::string origin = record.origin();
  const std::string asked = key_of(origin, name_key(record), record.id.precision);
  if (!recipe) {
    return {{key_of(asked, problem.input, problem.study.value_or("")), problem.case_hash}};
  }
  const std::string settings =
      fmt::format("{} {} {} {:?} {}", recipe->operands, recipe->sizes, recipe->seed,
                  recipe->columns.value_or(""), recipe->undirected.value);
  std::map<std::string, std::string> sources{
      {key_of(asked, recipe->file, settings), problem.case_hash}};
  for (const auto& [file, content] : recipe->hashes) {
    sources[key_of(origin, file)] = content;
  }
  return sources;
}

/// Stores the hashes of the record's sources, and returns the groups whose rows may come or go.
std::set<Rows::Group*> Rows::update_sources(const Record& record, Group& group) {
  std::set<Group*> affected{&group};
  std::vector<std::optional<Recipe>> recipes = recipes_in(record.problem);
  if (record.problem.recipe_added_later) {
    recipes.emplace_back();
  }
  for (const std::optional<Recipe>& recipe : recipes) {
    for (const auto& [name, hash] : sources_of(record, recipe)) {
      Source& source = sources_[name];
      // Without a recipe, the latest measurement counts, whenever it was last reused.
      if (source.hash != hash && (recipe || source.measured_at < record.history.measured_at)) {
        affected.insert(source.groups.begin(), source.groups.end());
        source.hash = hash;
      }
      source.measured_at = std::max(source.measured_at, record.history.measured_at);
      source.groups.insert(&group);
    }
  }
  return affected;
}

std::size_t Rows::add(const SharedRecord& record) {
  const std::string content = content_key(*record);
  Group& group = by_content_[content];
  if (group.id.empty()) {
    group = {hash_of(content), name_key(*record)};
    by_name_[group.name].push_back(&group);
  }
  const std::set<Group*> affected = update_sources(*record, group);
  const Problem& problem = record->problem;
  const std::string origin = record->origin();
  if (problem.recipe && origin.empty()) {
    file_names_.try_emplace(problem.recipe->file, problem.recipe->name);
  }
  if (problem.recipe && !is_ready_case(problem)) {
    group.made_from = problem.recipe;
  }
  const auto [row, is_new] =
      group.rows.try_emplace(row_key(*record, set_ups_.add(record->bench)), records_.size());
  (is_new ? records_.emplace_back() : records_[row->second]) = record;
  const SharedRecord earlier = std::exchange(group.latest[origin], record);

  const bool is_as_before = earlier && earlier->problem.recipe == problem.recipe &&
                            earlier->problem.other_recipes == problem.other_recipes;
  if (is_as_before && group.shown.contains(origin) && affected.size() == 1) {
    return 0;
  }
  std::size_t withdrawn = 0;
  std::set<std::string> names;
  for (Group* each : affected) {
    withdrawn += update_shown(*each);
    names.insert(each->name);
  }
  for (const std::string& name : names) {
    std::ranges::for_each(by_name_.at(name), [](const Group* each) { each->label.clear(); });
  }
  return withdrawn;
}

bool Rows::still_holds(const Record& record, const std::optional<Recipe>& recipe) const {
  return std::ranges::all_of(sources_of(record, recipe), [&](const auto& source) {
    return sources_.at(source.first).hash == source.second;
  });
}

/// Returns how many rows are no longer shown.
std::size_t Rows::update_shown(Group& group) {
  const std::set<std::string> before = std::exchange(group.shown, {});
  for (const auto& latest : group.latest) {
    const Record& record = *latest.second;
    if (std::ranges::any_of(recipes_in(record.problem),
                            [&](const auto& recipe) { return still_holds(record, recipe); })) {
      group.shown.insert(latest.first);
    }
  }
  return std::ranges::count_if(group.rows, [&](const auto& row) {
    const std::string origin = records_[row.second]->origin();
    return before.contains(origin) && !group.shown.contains(origin);
  });
}

const Rows::Group& Rows::group_of(const Record& record) const {
  return by_content_.at(content_key(record));
}

bool Rows::is_shown(const Record& record) const {
  return group_of(record).shown.contains(record.origin());
}

bool Rows::shows(const Record& record) const {
  if (!by_content_.contains(content_key(record)) || !is_shown(record)) {
    return false;
  }
  const Group& group = group_of(record);
  const auto row = group.rows.find(row_key(record, set_ups_.number_of(record.bench)));
  return row != group.rows.end() && records_[row->second]->measurement() == record.measurement();
}

std::vector<const Record*> Rows::records() const {
  std::vector<const Record*> shown;
  for (const SharedRecord& record : records_) {
    if (is_shown(*record)) {
      shown.push_back(record.get());
    }
  }
  return shown;
}

Contest Rows::contest_of(const Record& record) const {
  const Group& group = group_of(record);
  const std::size_t set_up = set_ups_.number_of(record.bench);
  std::set<std::size_t> places;
  for (const auto& [row, place] : group.rows) {
    const Record& other = *records_[place];
    if (record.is_ranked() && other.is_ranked() && other.bench.device == record.bench.device &&
        other.bench.cache == record.bench.cache && set_ups_.number_of(other.bench) == set_up &&
        group.shown.contains(other.origin())) {
      places.insert(place);
    }
  }
  Contest contest;
  std::ranges::transform(places, std::back_inserter(contest),
                         [&](std::size_t place) { return records_[place].get(); });
  return contest;
}

std::vector<Recipe> Rows::recipes_of(const Record& record) const {
  const auto group = by_content_.find(content_key(record));
  std::vector<Recipe> recipes;
  if (group != by_content_.end() && group->second.latest.contains("")) {
    const Record& latest = *group->second.latest.at("");
    for (const std::optional<Recipe>& recipe : recipes_in(latest.problem)) {
      if (recipe && still_holds(latest, recipe)) {
        recipes.push_back(*recipe);
      }
    }
  }
  return recipes;
}

/// Gives a record of the group, with the oldest recipe that still leads to the problem.
Record Rows::example_of(const Group& group) const {
  Record example = *group.latest.at(*group.shown.begin());
  for (const std::optional<Recipe>& recipe : recipes_in(example.problem)) {
    if (recipe && still_holds(example, recipe)) {
      example.problem.recipe = recipe;
      break;
    }
  }
  // A bundle's copy of a case keeps the label of the files that the case was made from.
  if (is_ready_case(example.problem) && group.made_from) {
    example.problem.recipe = group.made_from;
  }
  return example;
}

const std::string& Rows::label_of(const Record& record) const {
  const Group& wanted = group_of(record);
  if (wanted.label.empty()) {
    std::vector<Group*> namesakes = by_name_.at(wanted.name);
    std::erase_if(namesakes, [](const Group* group) { return group->shown.empty(); });
    std::vector<Record> examples;
    std::ranges::transform(namesakes, std::back_inserter(examples),
                           [&](const Group* group) { return example_of(*group); });
    const std::vector<std::string> labels = labels_of(examples);
    for (std::size_t index = 0; index < namesakes.size(); ++index) {
      namesakes[index]->label = labels[index];
    }
  }
  return wanted.label;
}

std::optional<std::string> Rows::name_of_file(const std::string& file) const {
  const auto found = file_names_.find(file);
  return found != file_names_.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace clsweep
