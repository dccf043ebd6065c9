// SPDX-License-Identifier: BSD-3-Clause
#include "results/rows.hpp"

#include <algorithm>

#include "model/identity.hpp"
#include "results/labels.hpp"
#include "results/ranks.hpp"
#include "support/hash.hpp"

namespace clsweep {
namespace {

std::string row_of(const Json& record) {
  return to_text(record["design"]) + bench_of(record);
}

/// Earlier releases did not say; their matrices at least are known by their entries.
bool is_ready_case(const Json& record) {
  return record.contains("recipe") ? record["recipe"]["kind"] == "case" : !record.contains("nnz");
}

}  // namespace

std::size_t Rows::add(SharedRecord record) {
  std::size_t withdrawn = 0;
  if (const std::string recipe = recipe_of(*record); !recipe.empty()) {
    const std::string content = content_of(*record);
    const std::string earlier = std::exchange(contents_[recipe], content);
    if (!earlier.empty() && earlier != content) {
      withdrawn = withdraw(*by_content_.at(earlier), recipe);
    }
    if (const Json& source = (*record)["recipe"]; origin_of(*record).empty()) {
      file_names_.try_emplace({(*record)["operation"], source["file"]}, source["name"]);
    }
  }
  Problem& problem = problem_for(*record);
  const auto [row, is_new] = problem.rows.try_emplace(row_of(*record), records_.size());
  if (withdrawn > 0 || problem.rows.size() == 1 || row == problem.rows.begin()) {
    forget_labels(*record);
  }
  (is_new ? records_.emplace_back() : records_[row->second]) = std::move(record);
  return withdrawn;
}

std::size_t Rows::withdraw(Problem& problem, const std::string& recipe) {
  return std::erase_if(problem.rows, [&](const auto& row) {
    SharedRecord& record = records_[row.second];
    if (recipe_of(*record) == recipe) {
      record.reset();
    }
    return record == nullptr;
  });
}

/// Another machine's NumPy may make the same case with other last bits.
bool Rows::is_same_case_elsewhere(const Problem& problem, const Json& record) const {
  if (problem.rows.empty()) {
    return false;
  }
  const Json& other = example_of(problem);
  return is_ready_case(record) && is_ready_case(other) &&
         other["precision"] == record["precision"] &&
         dimensions_of(other) == dimensions_of(record) &&
         std::ranges::none_of(problem.rows, [&](const auto& row) {
           return origin_of(*records_[row.second]) == origin_of(record);
         });
}

Rows::Problem& Rows::problem_for(const Json& record) {
  const std::string content = content_of(record);
  Problem*& problem = by_content_[content];
  if (problem == nullptr) {
    std::vector<Problem*>& family = families_[family_of(record)];
    const auto twin = std::ranges::find_if(
        family, [&](const Problem* other) { return is_same_case_elsewhere(*other, record); });
    problem = twin != family.end()
                  ? *twin
                  : family.emplace_back(&problems_.emplace_back(Problem{hash_of(content), {}, ""}));
  }
  return *problem;
}

const Rows::Problem& Rows::problem_of(const Json& record) const {
  return *by_content_.at(content_of(record));
}

const Json& Rows::example_of(const Problem& problem) const {
  return *records_[problem.rows.begin()->second];
}

void Rows::forget_labels(const Json& record) {
  for (const Problem* problem : families_.at(family_of(record))) {
    problem->label.clear();
  }
}

bool Rows::shows(const Json& record) const {
  const auto problem = by_content_.find(content_of(record));
  if (problem == by_content_.end()) {
    return false;
  }
  const auto row = problem->second->rows.find(row_of(record));
  return row != problem->second->rows.end() &&
         measurement_of(*records_[row->second]) == measurement_of(record);
}

std::vector<const Json*> Rows::records() const {
  std::vector<const Json*> shown;
  for (const SharedRecord& record : records_) {
    if (record != nullptr) {
      shown.push_back(record.get());
    }
  }
  return shown;
}

Contest Rows::contest_of(const Json& record) const {
  std::map<std::size_t, const Json*> rivals;
  for (const auto& [row, place] : problem_of(record).rows) {
    const Json& other = *records_[place];
    if (is_ranked(record) && is_ranked(other) && other["device"] == record["device"] &&
        other["cache"] == record["cache"]) {
      rivals[place] = &other;
    }
  }
  Contest contest;
  std::ranges::transform(rivals, std::back_inserter(contest),
                         [](const auto& rival) { return rival.second; });
  return contest;
}

const std::string& Rows::label_of(const Json& record) const {
  const Problem& wanted = problem_of(record);
  if (wanted.label.empty()) {
    std::vector<Problem*> family = families_.at(family_of(record));
    std::erase_if(family, [](const Problem* problem) { return problem->rows.empty(); });
    std::vector<const Json*> examples;
    std::ranges::transform(family, std::back_inserter(examples),
                           [&](const Problem* problem) { return &example_of(*problem); });
    const std::vector<std::string> labels = labels_of(examples);
    for (std::size_t index = 0; index < family.size(); ++index) {
      family[index]->label = labels[index];
    }
  }
  return wanted.label;
}

std::optional<std::string> Rows::name_of_file(const std::string& operation,
                                              const std::string& file) const {
  const auto found = file_names_.find({operation, file});
  return found != file_names_.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace clsweep
