// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <functional>
#include <map>
#include <string>
#include <unordered_set>
#include <vector>

#include "model/record.hpp"

namespace clsweep {

/// Names a stored record's file, within the folder `records`.
fs::path file_of(const Record& record);

/// Gives the name that a record's design gets in the folder that takes the record in.
using VersionNamer = std::function<std::string(const Record& record)>;

enum class Access { read, write };

/// The files that sweeps have stored under a folder, at any depth outside designs.
struct StoredFiles {
  /// A missing folder has no files.
  explicit StoredFiles(fs::path root);

  /// Refuses a folder that holds no records.
  void require_records() const;

  fs::path folder;
  std::vector<fs::path> records;
  std::vector<fs::path> finals;
  std::vector<fs::path> ceilings;
};

/// Every record ever made in a sweep's folder, and those merged into it from other folders.
class RecordStore {
 public:
  /// Reports damaged records. With write access, the store also sets them aside.
  RecordStore(fs::path folder, Access access);

  /// Lists the latest attempt at each key for each origin, in the order of their last use.
  std::vector<SharedRecord> latest() const;

  /// Finds the latest attempt at a key, or gives null. The folder's own record beats a merged one.
  SharedRecord find(const std::string& key) const;

  /// Stores a new attempt, and returns it with its number.
  SharedRecord add(Record record);

  /// Copies the records that are not here yet, and returns how many.
  std::size_t merge(const StoredFiles& source, const VersionNamer& name_for);

 private:
  SharedRecord latest_like(const Record& record) const;
  SharedRecord remember(SharedRecord record);

  fs::path folder_;
  std::map<std::pair<std::string, std::string>, SharedRecord> latest_;  ///< By key and origin.
  std::unordered_set<std::string> uses_;  ///< The measurement and the last use of each record.
};

}  // namespace clsweep
