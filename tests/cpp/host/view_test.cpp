// SPDX-License-Identifier: BSD-3-Clause
// Records in, rows out. No device and no file takes part.
#include "results/view.hpp"

#include <gtest/gtest.h>

#include "results/upgrade.hpp"

namespace clsweep {
namespace {

using Texts = std::vector<std::string>;

class View : public testing::Test {
 protected:
  /// Design `a` took 2 ms on the content `x` of /d1/A.mtx, but for what `changes` patches.
  std::size_t add(const char* changes = "{}") {
    Json record = Json::parse(R"({
      "schema": 1, "design": "a", "operation": "spmm", "precision": "f32", "input": "A.mtx",
      "nnz": 9, "device": "cpu", "device_index": 0, "cache": "warm", "status": "ok", "time_ms": 2.0,
      "case_hash": "x", "flops": 1e6, "bytes": 4e6, "key": "k",
      "recipe": {"kind": "matrix", "name": "A.mtx", "file": "/d1/A.mtx", "operands": {}, "sizes": {},
                 "seed": 1, "axes": []}})");
    record.merge_patch(Json::parse(changes));
    record["measured_at"] = std::to_string(++clock_);
    return rows_.add(std::make_shared<const Record>(upgrade(record)));
  }

  /// For each row its cells in these columns, with `-` for an empty one.
  Texts table(const Texts& columns) const {
    Texts lines;
    const Evidence evidence{[&](const Contest&) { return final_; },
                            [&](const Record&) { return ceilings_; }};
    for (const Row& viewed : view(rows_, rows_.records(), evidence)) {
      const Json row = cells_of(viewed);
      std::string line;
      for (const std::string& column : columns) {
        const Json cell = field_or(row, column, Json("-"));
        line += (line.empty() ? "" : "|") +
                (cell.is_string() ? cell.get<std::string>() : to_text(cell));
      }
      lines.push_back(line);
    }
    return lines;
  }

  void hold_final(const char* final) { final_ = Json::parse(final).get<Final>(); }
  void judge_by(const Ceilings& ceilings) { ceilings_ = ceilings; }

 private:
  Rows rows_;
  int clock_ = 100;
  std::optional<Final> final_;
  std::optional<Ceilings> ceilings_;
};

TEST_F(View, ALoneProblemGoesByItsName) {
  add(R"({"recipe": {"sizes": {"n": 32}, "seed": 7}})");
  add(R"({"precision": "f64", "case_hash": "y", "recipe": {"file": "/elsewhere/A.mtx"}})");
  EXPECT_EQ(table({"input"}), (Texts{"A.mtx", "A.mtx"}));
}

TEST_F(View, EachSizeKeepsItsRowsAndHasItsWinner) {
  add(R"({"recipe": {"sizes": {"n": 32, "k": 1}}})");
  EXPECT_EQ(add(R"({"case_hash": "y", "time_ms": 9.0, "recipe": {"sizes": {"n": 256, "k": 1}}})"),
            0);
  add(R"({"precision": "f64", "case_hash": "z", "recipe": {"sizes": {"n": 32, "k": 1}}})");
  EXPECT_EQ(table({"input", "rank"}), (Texts{"A.mtx n=32|1", "A.mtx n=256|1", "A.mtx n=32|1"}));
}

TEST_F(View, ALabelNamesOnlyWhatDiffers) {
  add(R"({"recipe": {"operands": {"x": "/p/x.npy", "y": "/y.npy"}}})");
  add(R"({"case_hash": "y", "recipe": {"seed": 2, "operands": {"x": "/q/x.npy", "y": "/y.npy"}}})");
  EXPECT_EQ(table({"input"}), (Texts{"A.mtx x=p/x.npy seed=1", "A.mtx x=q/x.npy seed=2"}));
}

TEST_F(View, FilesOfOneNameGetAsMuchOfTheirPathsAsTheyNeed) {
  add(R"({"recipe": {"file": "/home/old/d/A.mtx"}})");
  add(R"({"case_hash": "y", "recipe": {"file": "/home/new/d/A.mtx"}})");
  EXPECT_EQ(table({"input"}), (Texts{"old/d/A.mtx", "new/d/A.mtx"}));
}

TEST_F(View, NewContentReplacesTheRowsOfItsRecipeAlone) {
  add();
  add(R"({"design": "b"})");
  add(R"({"case_hash": "y", "recipe": {"seed": 2}})");
  EXPECT_EQ(add(R"({"case_hash": "z"})"), 2);
  EXPECT_EQ(table({"design", "case_hash"}), (Texts{"a|y", "a|z"}));
  EXPECT_EQ(add(R"({"design": "b"})"), 1);
  EXPECT_EQ(table({"design", "case_hash"}), (Texts{"a|x", "b|x", "a|y"}));
}

TEST_F(View, TwoMachinesRankTogetherOnlyOnTheSameMatrix) {
  add();
  add(R"({"merged": true, "machine": "same", "time_ms": 1.0, "recipe": {"file": "/scratch/A.mtx"}})");
  EXPECT_EQ(table({"input", "rank"}), (Texts{"A.mtx|2", "A.mtx|1"}));
  add(R"({"merged": true, "machine": "other", "case_hash": "y"})");
  EXPECT_EQ(table({"input", "rank"}),
            (Texts{"A.mtx case=x|2", "A.mtx case=x|1", "A.mtx case=y|1"}));
}

TEST_F(View, AScriptsCasesThatDifferBetweenMachinesAreRankedApart) {
  add(R"({"recipe": {"kind": "case"}})");
  add(R"({"merged": true, "machine": "m", "case_hash": "y", "time_ms": 1.0, "recipe": {"kind": "case"}})");
  EXPECT_EQ(table({"input", "rank"}), (Texts{"A.mtx case=x|1", "A.mtx case=y|1"}));
}

TEST_F(View, AChangedFileWithdrawsItsRowsAtEverySize) {
  add(R"({"recipe": {"sizes": {"n": 4}, "hashes": {"/d1/A.mtx": "old"}}})");
  add(R"({"case_hash": "y", "recipe": {"sizes": {"n": 8}, "hashes": {"/d1/A.mtx": "old"}}})");
  EXPECT_EQ(add(R"({"case_hash": "z", "recipe": {"seed": 2, "hashes": {"/d1/A.mtx": "new"}}})"), 2);
  EXPECT_EQ(table({"input", "case_hash"}), (Texts{"A.mtx|z"}));
}

TEST_F(View, RecordsWithoutARecipeAreShownAsTheirReleaseShowedThem) {
  add(R"({"recipe": null, "size_n": 32})");
  add(R"({"recipe": null, "size_n": 256, "case_hash": "y"})");
  EXPECT_EQ(table({"input", "size_n"}), (Texts{"A.mtx|256"}));
  add(R"({"size_n": 8, "case_hash": "z"})");
  EXPECT_EQ(table({"input"}), (Texts{"A.mtx n=256", "A.mtx n=8"}));
}

TEST_F(View, AnOldKnobMayHaveTheNameOfANewField) {
  add(R"({"knob_columns": ["dimensions"], "dimensions": 3})");
  EXPECT_EQ(table({"knob_dimensions", "nnz"}), (Texts{"3|9"}));
}

TEST_F(View, OnlySoundRowsOfOneDeviceAndCacheModeAreRankedTogether) {
  add();
  add(R"({"design": "b", "time_ms": 1.0})");
  add(R"({"design": "c", "status": "wrong", "time_ms": null})");
  add(R"({"design": "d", "emulated": true, "time_ms": 0.1})");
  add(R"({"cache": "cold"})");
  add(R"({"device": "gpu"})");
  add(R"({"design": "b", "time_ms": 3.0})");
  EXPECT_EQ(table({"design", "rank"}), (Texts{"a|1", "b|2", "c|-", "d|-", "a|1", "a|1"}));
}

TEST_F(View, TheFinalDecidesTheRanksAndNotTheRates) {
  add();
  add(R"({"design": "b", "time_ms": 1.0})");
  hold_final(R"({"designs": ["a", "b"], "turns_ms": [[1, 1, 1, 1, 1, 1], [4, 4, 4, 4, 4, 4]]})");
  judge_by({1000, 4, ""});
  EXPECT_EQ(table({"rank", "tied", "final_ms", "sol_percent"}),
            (Texts{"1|true|1.0|50.0", "2|false|4.0|100.0"}));
}

TEST_F(View, OtherCeilingsJudgeTheSameRecordsAnew) {
  add(R"({"sol_percent": 400, "sol_note": "stale", "profile": "old"})");
  add(R"({"design": "b", "flops": null, "bytes": null, "gflops": 0.5, "gbps": 2.0})");
  add(R"({"design": "c", "matrix_units": true})");
  EXPECT_EQ(table({"sol_percent"}).front(), "400.0");
  judge_by({1, 100, "", 4});
  EXPECT_EQ(table({"sol_percent", "sol_note", "profile"}),
            (Texts{"50.0|-|-", "50.0|-|-", "12.5|-|-"}));
}

/// 1000 GFLOP/s, 10 GB/s from memory, 100 GB/s up to 8 MB, and launches of 0.01 ms.
Ceilings with_a_cache() {
  return {1000, 10, "", 0, {{1'000'000, 100}, {8'000'000, 100}, {16'000'000, 10}}, 0.01};
}

TEST_F(View, ALimitFollowsFromWhatTheDesignReallyDoes) {
  add(R"({"own_flops": 1e6, "moved_bytes": 3e7, "data_bytes": 2e7, "launches": 0, "time_ms": 4.0})");
  add(R"({"design": "b", "own_flops": 1e6, "moved_bytes": 2e6, "data_bytes": 2e6, "launches": 0})");
  add(R"({"design": "c", "own_flops": 1e9, "moved_bytes": 2e6, "data_bytes": 2e6, "launches": 0})");
  add(R"({"design": "d", "own_flops": 0, "moved_bytes": 0, "data_bytes": 0, "launches": 50})");
  add(R"({"cache": "cold", "own_flops": 1e6, "moved_bytes": 2e6, "data_bytes": 2e6, "launches": 0})");
  add(R"({"design": "e"})");
  judge_by(with_a_cache());
  Texts limits = table({"limit", "limit_percent"});
  std::ranges::sort(limits);
  EXPECT_EQ(limits, (Texts{"-|-", "cache|1.0", "compute|50.0", "launch|25.0", "memory|10.0",
                           "memory|75.0"}));
}

TEST_F(View, WritesHideBehindReadsUpToTheRateOfACopy) {
  Json row =
      Json::parse(R"({"own_flops": 0, "moved_bytes": 4e7, "data_bytes": 4e7, "launches": 0})");
  for (const double written : {0.0, 0.8e7, 2e7}) {
    row.update({{"design", fmt::format("d{}", written)}, {"written_bytes", written}});
    add(to_text(row).c_str());
  }
  Ceilings ceilings = with_a_cache();
  ceilings.copy_gbps = 16;
  judge_by(ceilings);
  Texts rates = table({"limit_gbps"});
  std::ranges::sort(rates);
  EXPECT_EQ(rates, (Texts{"10.0", "12.5", "16.0"}));
}

TEST_F(View, AReasonIsGivenOnlyIfItExplainsTheExcess) {
  add(R"({"own_flops": 1e6, "moved_bytes": 2e6, "data_bytes": 2e6, "launches": 0, "time_ms": 0.1})");
  add(R"({"design": "b", "own_flops": 1e6, "moved_bytes": 2e6, "data_bytes": 2e6, "launches": 0,
          "time_ms": 0.01})");
  judge_by(with_a_cache());
  EXPECT_EQ(table({"sol_note"}),
            (Texts{"it moves 2.0 MB where the plain format moves 4.0 MB, and the caches serve data "
                   "of 2.0 MB at up to 100 GB/s",
                   "it is faster than the measured ceilings allow, for no known reason"}));
}

TEST_F(View, OnlyAShortLibraryThatTheFinalSlowedIsJudgedByItsOwnTrial) {
  add(R"({"time_ms": 0.5})");
  add(R"({"design": "l", "library": {}, "time_ms": 0.75})");
  hold_final(R"({"designs": ["a"], "turns_ms": [[0.25]], "library_ms": {"l": [1]}})");
  EXPECT_EQ(table({"speedup", "speedup_by"}).front(), "4.0|final_ms");
  hold_final(R"({"designs": ["a"], "turns_ms": [[0.25]], "library_ms": {"l": [5]}})");
  EXPECT_EQ(table({"speedup", "speedup_by"}).front(), "1.5|time_ms");
  add(R"({"design": "l", "library": {}, "time_ms": 2.0})");
  EXPECT_EQ(table({"speedup", "speedup_by"}).front(), "20.0|final_ms");
}

TEST_F(View, ASpeedUpStandsBesideItsLibraryItsTimesAndItsInterval) {
  add(R"({"time_ms": 2.0, "ci_low_ms": 1.6, "ci_high_ms": 2.5})");
  add(R"({"design": "l", "library": {}, "time_ms": 6.0, "ci_low_ms": 6.0, "ci_high_ms": 6.0})");
  EXPECT_EQ(table({"speedup", "speedup_over", "speedup_own_ms", "speedup_library_ms"}).front(),
            "3.0|l|2.0|6.0");
  EXPECT_NEAR(std::stod(table({"speedup_low"}).front()), 6 / 2.5, 1e-6);
  EXPECT_NEAR(std::stod(table({"speedup_high"}).front()), 6 / 1.6, 1e-6);
}

TEST_F(View, RankedTimesRiseWithTheRanksWhenTheMachineSlowedBeforeTheFinal) {
  add(R"({"time_ms": 1.0})");
  add(R"({"design": "b", "time_ms": 1.5})");
  add(R"({"design": "c", "time_ms": 2.0})");
  hold_final(R"({"designs": ["a", "b"], "turns_ms": [[2, 2, 2, 2, 2, 2], [3, 3, 3, 3, 3, 3]]})");
  EXPECT_EQ(table({"design", "rank", "ranked_ms", "time_ms"}),
            (Texts{"a|1|2.0|1.0", "b|2|3.0|1.5", "c|3|4.0|2.0"}));
}

TEST_F(View, TheHostsClockRanksAContestWithADesignOnTheCallingThread) {
  add(R"({"time_ms": 0.01, "wall_ms": 0.05})");
  add(R"({"design": "b", "time_ms": 0.02, "wall_ms": 0.025, "calling_thread": true})");
  EXPECT_EQ(table({"design", "rank", "ranked_ms"}), (Texts{"a|2|0.05", "b|1|0.025"}));
}

TEST_F(View, ScatteredReadsAddToACpusLimitAndHideBehindAGpusStreams) {
  Json row = Json::parse(R"({"own_flops": 0, "moved_bytes": 2e7, "data_bytes": 2e7, "launches": 0,
                             "scattered_reads": 6000000, "time_ms": 10.0})");
  for (const char* type : {"cpu", "gpu"}) {
    row.update({{"device", type}, {"device_type", type}});
    add(to_text(row).c_str());
  }
  Ceilings ceilings = with_a_cache();
  ceilings.scattered_per_ns = 2;
  judge_by(ceilings);
  EXPECT_EQ(table({"limit", "limit_ms"}), (Texts{"scatter|5.0", "scatter|3.0"}));
}

TEST_F(View, ASpeedUpComparesLikeClocksAndALibraryHasNoRank) {
  add(R"({"time_ms": 1.0, "wall_ms": 4.0})");
  add(R"({"design": "l", "library": {}, "time_ms": 3.0, "wall_ms": 5.0})");
  EXPECT_EQ(table({"rank", "speedup"}), (Texts{"1|3.0", "-|1.0"}));
  add(R"({"design": "m", "library": {}, "host_clock": true, "time_ms": 2.0, "wall_ms": 2.0})");
  EXPECT_EQ(table({"rank", "speedup"}), (Texts{"1|0.5", "-|0.4", "-|1.0"}));
}

}  // namespace
}  // namespace clsweep
