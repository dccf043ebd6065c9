// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/json.hpp"
#include "results/set_ups.hpp"

namespace clsweep {

using SharedRecord = std::shared_ptr<const Json>;

/// The sound rows of one problem on one set-up of a model of device in one cache mode, which
/// are ranked together.
using Contest = std::vector<const Json*>;

/// Which records are shown: the latest for each design, problem and bench. A problem is an input's
/// name and content in one precision. Its rows are shown as long as one of the recipes that led to
/// it still does. Adding a record costs no more as inputs of other names are added.
class Rows {
 public:
  /// Records come in the order of their last use. Returns how many rows it withdraws, by showing
  /// that a file has other content now.
  std::size_t add(SharedRecord record);

  /// Whether this very measurement is shown.
  bool shows(const Json& record) const;

  /// Those shown, in the order in which their rows first appeared.
  std::vector<const Json*> records() const;

  /// These three take a record that is shown. A failed or emulated one is in no contest.
  Contest contest_of(const Json& record) const;
  const std::string& label_of(const Json& record) const;
  const std::string& problem_id_of(const Json& record) const { return problem_of(record).id; }

  const DeviceSetUps& set_ups() const { return set_ups_; }

  /// The recipes that still lead to a record's problem on the folder's own machine.
  std::vector<Json> recipes_of(const Json& record) const;

  /// The name under which the folder's own records know a file.
  std::optional<std::string> name_of_file(const std::string& file) const;

 private:
  struct Problem {
    std::string id;
    std::string family;
    std::map<std::string, std::size_t> rows;     ///< Places in records_, by design and bench.
    std::map<std::string, SharedRecord> latest;  ///< By origin. It knows the recipes.
    std::set<std::string> shown;                 ///< The origins whose rows are.
    mutable std::string label;                   ///< Empty until it is asked for.
    Json made_from{};                            ///< Its latest recipe that is no ready case.
  };

  /// What a file or a recipe was last seen to give.
  struct Source {
    std::string hash;
    std::string measured_at;
    std::set<Problem*> problems;
  };

  std::string row_of(const Json& record) const;
  const Problem& problem_of(const Json& record) const;
  Problem& problem_for(const Json& record);
  bool is_shown(const Json& record) const;
  bool still_holds(const Json& record, const Json& recipe) const;
  std::size_t update_shown(Problem& problem);
  Json example_of(const Problem& problem) const;

  DeviceSetUps set_ups_;
  std::vector<SharedRecord> records_;
  std::deque<Problem> problems_;
  std::map<std::string, Problem*> by_content_;
  std::map<std::string, std::vector<Problem*>> families_;
  std::map<std::string, Source> sources_;
  std::map<std::string, std::string> file_names_;
};

}  // namespace clsweep
