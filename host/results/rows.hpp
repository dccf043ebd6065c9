// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/json.hpp"

namespace clsweep {

using SharedRecord = std::shared_ptr<const Json>;

/// The sound rows of one problem on one model of device in one cache mode, which are ranked
/// together.
using Contest = std::vector<const Json*>;

/// Which records are shown: the latest for each design, problem and bench. A problem is an input's
/// name and content in one precision. It touches no file, and adding a record costs the same
/// however many there are.
class Rows {
 public:
  /// Records come in the order of their last use. One with new content for a known recipe
  /// withdraws the rows of the old content, and their number is returned.
  std::size_t add(SharedRecord record);

  /// Whether this very measurement is shown.
  bool shows(const Json& record) const;

  /// Those shown, in the order in which their rows first appeared.
  std::vector<const Json*> records() const;

  /// These three take a record that is shown. A failed or emulated one is in no contest.
  Contest contest_of(const Json& record) const;
  const std::string& label_of(const Json& record) const;
  const std::string& problem_id_of(const Json& record) const { return problem_of(record).id; }

  /// The name under which an operation's records on this machine know a file.
  std::optional<std::string> name_of_file(const std::string& operation,
                                          const std::string& file) const;

 private:
  struct Problem {
    std::string id;
    std::map<std::string, std::size_t> rows;  ///< Places in records_, by design and bench.
    mutable std::string label;                ///< Empty until it is asked for.
  };

  const Problem& problem_of(const Json& record) const;
  Problem& problem_for(const Json& record);
  bool is_same_case_elsewhere(const Problem& problem, const Json& record) const;
  std::size_t withdraw(Problem& problem, const std::string& recipe);
  const Json& example_of(const Problem& problem) const;
  void forget_labels(const Json& record);

  std::vector<SharedRecord> records_;  ///< Null where a row was withdrawn.
  std::deque<Problem> problems_;
  std::map<std::string, Problem*> by_content_;
  std::map<std::string, std::vector<Problem*>> families_;
  std::map<std::string, std::string> contents_;  ///< The latest of each recipe.
  std::map<std::pair<std::string, std::string>, std::string> file_names_;
};

}  // namespace clsweep
