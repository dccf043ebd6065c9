// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "results/rows.hpp"

namespace clsweep {

/// The name that a record's design has in the folder that takes the record in.
using VersionNamer = std::function<std::string(const Json& record)>;

enum class Access { read, write };

/// What sweeps have stored under a folder, at any depth outside designs.
struct StoredFiles {
  /// Finds none if there is no such folder.
  explicit StoredFiles(fs::path root);

  /// Refuses a folder that holds none.
  void require_records() const;

  fs::path folder;
  std::vector<fs::path> records;
  std::vector<fs::path> finals;
  std::vector<fs::path> ceilings;
};

/// Every record ever made in a sweep's folder, and those merged into it from other folders.
class RecordStore {
 public:
  /// Reports damaged records, and sets them aside if it may write.
  RecordStore(fs::path folder, Access access);

  /// The latest attempt at each key, for each origin, in the order of their last use.
  std::vector<SharedRecord> latest() const;

  /// The latest attempt at a key: the folder's own, or else a merged one, or else null.
  SharedRecord find(const std::string& key) const;

  /// Stores a new attempt, and returns it with its number.
  SharedRecord add(Json record);

  /// Copies the records that are not here yet, and returns how many.
  std::size_t merge(const StoredFiles& source, const VersionNamer& name_for);

 private:
  SharedRecord remember(Json record);

  fs::path folder_;
  std::map<std::string, std::map<std::string, SharedRecord>> latest_;  ///< By key, then by origin.
  std::set<std::string> uses_;  ///< Of each record, its measurement and its last use.
};

}  // namespace clsweep
