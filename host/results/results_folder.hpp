// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/design.hpp"
#include "results/ceiling_store.hpp"
#include "results/csv.hpp"
#include "results/record_store.hpp"
#include "results/view.hpp"
#include "support/file_lock.hpp"
#include "support/stopwatch.hpp"

namespace clsweep {

/// Refuses a folder that is no sweep's yet, and has a results.csv of somebody else's.
void require_results_folder(const fs::path& folder);

/// A sweep's folder: its records, finals and ceilings, and results.csv, which is made from them.
class ResultsFolder {
 public:
  /// One process at a time may write. Any number may read, and change nothing. `designs` are those
  /// about to run.
  ResultsFolder(fs::path folder, Access access, const std::vector<Design>& designs = {});

  /// The latest attempt at a key, or null.
  SharedRecord find(const std::string& key) const { return records_.find(key); }

  /// Stores a new attempt and shows it. Says so if it replaces the rows of other content.
  SharedRecord add(Json record);

  /// Shows a stored record again. `provenance` says how it is asked for this time.
  SharedRecord reuse(const SharedRecord& record, const Json& provenance);

  /// Takes in other folders' records, finals and ceilings, and says how many records were new.
  void merge(const std::vector<StoredFiles>& sources);

  /// A problem that has gained a row has no ranks until this is called, after its final.
  void decide_contests() { undecided_.clear(); }

  const Rows& rows() const { return rows_; }
  CeilingStore& ceilings() { return ceilings_; }

  bool has_final(const Contest& contest) const { return final_of(contest).has_value(); }
  void add_final(const Contest& contest, Json final) const;

  /// The row of a record that is shown, before its contest is decided.
  Json unranked_row(const Json& record) const;

  /// The rows of some records that are shown; and all rows, with those of designs that have only
  /// been synthesized.
  void each_row(const std::vector<const Json*>& records,
                const std::function<void(Json)>& take) const;
  void each_row(const std::function<void(Json)>& take) const;

  const CsvColumns& columns() const { return columns_; }
  void write_csv();

  /// The same, unless that would take more than a small share of the time since it was last done.
  void refresh_csv();

  const fs::path& path() const { return folder_; }

 private:
  // NOLINTNEXTLINE(bugprone-exception-escape): the check misreads Json's move.
  struct KnownDesign {
    std::optional<std::string> files_hash;  ///< Nothing if the design is not here.
    fs::path folder;
    bool is_outdated = false;
    std::optional<Design> for_fpga;  ///< To ask what its synthesis still supports.
    Json area = Json::object();
    bool failed_synthesis = false;
    Json synthesis_row;  ///< Null if there is none, or once a record says as much.

    bool ran_as(const Json& record) const;
  };

  void add_other_recipes(Json& record) const;
  void show_latest();
  std::size_t show(const SharedRecord& record);
  void learn(const Design& design);
  KnownDesign& known(const std::string& name);
  void update_area(Json& row) const;
  Evidence evidence() const;
  fs::path final_file(const Contest& contest) const;
  std::optional<Json> final_of(const Contest& contest) const {
    return read_with_checksum(final_file(contest));
  }

  fs::path folder_;
  std::optional<FileLock> lock_;
  RecordStore records_;
  CeilingStore ceilings_;
  std::map<std::string, KnownDesign> designs_;
  Rows rows_;
  std::set<std::string> undecided_;
  CsvColumns columns_;
  double csv_cost_s_ = 0;
  Stopwatch since_csv_;
};

}  // namespace clsweep
