// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "results/ranks.hpp"
#include "results/set_ups.hpp"

namespace clsweep {

/// Gives the hash of each source that a record was made from: each file on the record's machine,
/// and the recipe as a whole. Without a recipe, the only source is the input's name.
std::map<std::string, std::string> sources_of(const Record& record,
                                              const std::optional<Recipe>& recipe);

/// Decides which records are shown: the latest for each design, problem and bench. A problem is an
/// input's name and content in one precision. A problem's rows are shown as long as some recipe
/// still leads to that content. Inputs of other names do not make adding a record slower.
class Rows {
 public:
  /// Records must come in the order of their last use. Returns how many rows the record withdraws,
  /// by showing that a file has other content now.
  std::size_t add(const SharedRecord& record);

  /// Whether this very measurement is shown.
  bool shows(const Record& record) const;

  /// Lists the shown records, in the order in which their rows first appeared.
  std::vector<const Record*> records() const;

  /// These three functions take a shown record. A failed or emulated record is in no contest.
  Contest contest_of(const Record& record) const;
  const std::string& label_of(const Record& record) const;
  const std::string& problem_id_of(const Record& record) const { return group_of(record).id; }

  const DeviceSetUps& set_ups() const { return set_ups_; }

  /// Lists the recipes that still lead to a record's problem on the folder's own machine.
  std::vector<Recipe> recipes_of(const Record& record) const;

  /// Gives the name under which the folder's own records know a file.
  std::optional<std::string> name_of_file(const std::string& file) const;

 private:
  /// The records of one problem.
  struct Group {
    std::string id;
    std::string name;                              ///< The key in by_name_.
    std::map<std::string, std::size_t> rows{};     ///< The place in records_ of each row.
    std::map<std::string, SharedRecord> latest{};  ///< Each origin's last record has its recipes.
    std::set<std::string> shown{};                 ///< The machines whose rows are shown.
    mutable std::string label{};                   ///< The label is made when it is first needed.
    std::optional<Recipe> made_from{};             ///< The latest recipe that is no ready case.
  };

  /// The content that a file or a recipe had when it was last seen.
  struct Source {
    std::string hash;
    std::string measured_at;
    std::set<Group*> groups;
  };

  const Group& group_of(const Record& record) const;
  std::set<Group*> update_sources(const Record& record, Group& group);
  bool is_shown(const Record& record) const;
  bool still_holds(const Record& record, const std::optional<Recipe>& recipe) const;
  std::size_t update_shown(Group& group);
  Record example_of(const Group& group) const;

  DeviceSetUps set_ups_;
  std::vector<SharedRecord> records_;
  std::unordered_map<std::string, Group> by_content_;
  std::map<std::string, std::vector<Group*>> by_name_;
  std::unordered_map<std::string, Source> sources_;
  std::map<std::string, std::string> file_names_;
};

}  // namespace clsweep
