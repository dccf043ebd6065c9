// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "results/ceiling_store.hpp"
#include "results/csv.hpp"
#include "results/known_designs.hpp"
#include "results/record_store.hpp"
#include "results/view.hpp"
#include "support/file_lock.hpp"
#include "support/stopwatch.hpp"

namespace clsweep {

bool holds_a_sweep(const fs::path& folder);

/// Refuses a folder that holds no sweep yet, but has a results.csv that clsweep did not write.
void require_results_folder(const fs::path& folder);

/// A sweep's folder: its records, finals and ceilings, and results.csv, which is made from them.
class ResultsFolder {
 public:
  /// One process at a time may write, and any number may read. `designs` are about to run.
  ResultsFolder(fs::path folder, Access access, const std::vector<Design>& designs = {});

  /// Finds the latest attempt at a key, or gives null.
  SharedRecord find(const std::string& key) const { return records_.find(key); }

  /// Stores and shows a new attempt, with a note if the rows of other content are withdrawn.
  SharedRecord add(Record record);

  /// Shows a stored record again, with the design name, recipe and fingerprint of `asked`.
  SharedRecord reuse(const SharedRecord& record, const Record& asked);

  /// Takes in other folders' records, finals and ceilings, and says how many records were new.
  void merge(const std::vector<StoredFiles>& sources);

  /// A problem that has gained a row has no ranks until its final is over and this is called.
  void decide_contests() { undecided_.clear(); }

  const Rows& rows() const { return rows_; }
  CeilingStore& ceilings() { return ceilings_; }

  std::optional<Final> final_of(const Contest& contest) const;
  void add_final(const Contest& contest, const Final& final) const;

  /// Gives the row of a shown record as it is before the final, without a rank.
  Row early_row(const Record& record) const { return unranked_row(rows_, record, evidence()); }

  /// Gives the rows of shown records, with their ranks.
  std::vector<Row> rows_of(const std::vector<const Record*>& records) const;

  /// Turns the cells of every row into text, on several threads. The designs that have only been
  /// synthesized come last.
  std::vector<std::string> all_rows(const std::function<std::string(Json cells)>& format) const;

  std::vector<std::string> columns() const { return columns_.names(rows_.set_ups().vary()); }

  void write_csv();

  /// Writes results.csv, unless that would take a large share of the time since the last write.
  void refresh_csv();

 private:
  void show_latest();
  std::size_t show(const SharedRecord& record);
  Evidence evidence() const;
  fs::path final_file(const Contest& contest) const;

  fs::path folder_;
  std::optional<FileLock> lock_;
  RecordStore records_;
  CeilingStore ceilings_;
  KnownDesigns designs_;
  Rows rows_;
  std::set<std::string> undecided_;
  CsvColumns columns_;
  double csv_cost_s_ = 0;
  Stopwatch since_csv_;
};

}  // namespace clsweep
