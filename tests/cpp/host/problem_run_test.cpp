// SPDX-License-Identifier: BSD-3-Clause
// The parts of a sweep, with a script in place of the worker's process. No device takes part.
#include "sweep/problem_run.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

namespace clsweep {
namespace {

/// A design takes as many milliseconds as its hash says.
class ScriptedWorker : public Worker {
 public:
  ScriptedWorker() : Worker({}) {}

  int trials = 0;
  std::string fails_in_the_final;

 private:
  Reply<Json> exchange(const Json& message) override {
    if (message["task"] == request::Measure::task) {
      ++trials;
      const double time_ms = std::stod(message.get<request::Measure>().entry.design_hash);
      return {{}, {}, Trial{std::vector(6, time_ms), {time_ms}, 0, 0, {}}};
    }
    if (message["task"] != request::TimeInRounds::task) {
      return {};
    }
    const std::vector<Entry> entries = message.get<request::TimeInRounds>().entries;
    Rounds rounds;
    for (const Entry& entry : entries) {
      if (entry.design_hash == fails_in_the_final && entries.size() > 1) {
        return {{Status::wrong, "it differs"}, rounds.device_ms.size()};
      }
      rounds.device_ms.emplace_back(6, std::stod(entry.design_hash));
    }
    rounds.wall_ms = rounds.device_ms;
    return {{}, {}, rounds};
  }
};

class SweepInParts : public testing::Test {
 protected:
  void TearDown() override { fs::remove_all(out_); }

  /// Sweeps designs of these times, and gives each one's status and rank.
  std::string sweep_of(const std::vector<std::string>& times) {
    std::vector<Design> designs;
    for (const std::string& time : times) {
      Design& design = designs.emplace_back();
      design.name = "d" + time;
      design.hash = design.files_hash = time;
      design.folder = out_ / design.name;
      fs::create_directories(design.folder);
    }
    std::string verdicts;
    const auto on_row = [&](const Row& row) {
      verdicts += fmt::format("{} {}; ", name_of(row.record->outcome.status),
                              row.standing.rank.value_or(0));
    };
    const Listeners listeners{[](const Row&) {}, on_row, {}};
    Tally tally(out_, designs, listeners);
    DeviceUse device(worker, settings, nullptr);
    const StoredCase stored;
    ProblemRun run({designs, settings, device, tally, out_}, stored, {},
                   {"input", "input", {}, {}});
    Progress progress("run", designs.size());
    for (const Design& design : designs) {
      run.run(design, {}, progress);
    }
    run.hold_final();
    tally.announce_ranks();
    return verdicts + (tally.finish() == ExitStatus::fine ? "fine" : "failed");
  }

  void SetUp() override {
    fs::remove_all(out_);  // A killed process of the same number may have left records.
    ::setenv("CLSWEEP_LOCK_DIR", out_.c_str(), 1);
    settings.profile = Profile{"any", 1, {{"f32", 1}}};
    settings.jobs = 1;  // A second job would start this program as a real worker.
  }

  ScriptedWorker worker;
  Settings settings;

 private:
  fs::path out_ = fs::temp_directory_path() / fmt::format("clsweep-parts-{}", ::getpid());
};

TEST_F(SweepInParts, OnlyDesignsWithoutARecordAreMeasured) {
  EXPECT_EQ(sweep_of({"3", "2"}), "ok 2; ok 1; fine");
  EXPECT_EQ(sweep_of({"3", "2", "1"}), "ok 3; ok 2; ok 1; fine");
  EXPECT_EQ(worker.trials, 3);
  settings.redo = Redo::everything;
  sweep_of({"3"});
  EXPECT_EQ(worker.trials, 4);
}

TEST_F(SweepInParts, AFinalistThatFailsIsWithdrawnAndTheFinalIsHeldAgain) {
  worker.fails_in_the_final = "2";
  EXPECT_EQ(sweep_of({"3", "2", "4"}), "ok 1; wrong 0; ok 2; failed");
}

}  // namespace
}  // namespace clsweep
