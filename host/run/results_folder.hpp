// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "design/design.hpp"
#include "run/csv.hpp"
#include "store/json.hpp"
#include "support/file_lock.hpp"

namespace clsweep {

/// A sweep's folder: every record ever made in records/, and the current ones in results.csv.
/// One process has it open at a time.
class ResultsFolder {
 public:
  /// Reports damaged records and sets them aside. `designs` are those about to run.
  ResultsFolder(fs::path folder, const std::vector<Design>& designs);

  /// The latest attempt at a key.
  std::optional<Json> find(const std::string& key) const;

  /// Stores a new attempt and brings results.csv up to date.
  void add(Json record);

  /// Makes a stored record the one that results.csv shows for its design and input.
  void show(const Json& record);

  void write_csv();

  const fs::path& path() const { return folder_; }

 private:
  // NOLINTNEXTLINE(bugprone-exception-escape): the check misreads Json's move.
  struct Row {
    std::string input;
    Json record;       ///< Null once the row is withdrawn.
    std::string line;  ///< Kept, since the whole file is written after every measurement.
  };

  void load_records();
  bool design_is_unchanged(const Json& record);

  fs::path folder_;
  FileLock lock_;
  std::map<std::string, Json> latest_by_key_;
  std::map<std::string, std::optional<std::string>> design_hashes_;
  std::map<std::string, std::size_t> row_numbers_;
  std::map<std::string, std::string> case_hashes_;  ///< The latest, by input and precision.
  CsvColumns columns_;
  std::string header_;
  std::vector<Row> rows_;
};

}  // namespace clsweep
