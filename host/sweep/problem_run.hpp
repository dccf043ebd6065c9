// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cases/case_cache.hpp"
#include "operations/traffic.hpp"
#include "sweep/device_use.hpp"
#include "sweep/finals.hpp"
#include "sweep/progress.hpp"
#include "sweep/tally.hpp"

namespace clsweep {

/// The parts of a sweep that all its problems share.
struct SweepParts {
  const std::vector<Design>& designs;
  const Settings& settings;
  DeviceUse& device;
  Tally& tally;
  fs::path out;
};

/// The names of a case in records, in messages and on disk.
struct ProblemNames {
  std::string input;
  std::string label;  ///< Messages show the name as typed, with the sizes that vary.
  Recipe recipe;
  fs::path save_folder;  ///< The path is empty if no outputs are saved.
};

/// Runs the designs of a sweep on one case, and then holds their final.
class ProblemRun {
 public:
  /// Refuses to start if saving the outputs would replace a file that clsweep did not write.
  ProblemRun(const SweepParts& sweep, const StoredCase& stored, const fs::path& answers,
             ProblemNames names);

  const Case& test_case() const { return stored_.problem; }
  const std::string& label() const { return names_.label; }

  /// Reuses the design's record, or else verifies and times the design.
  void run(const Design& design, const Build& build, Progress& progress);

  void hold_final();

 private:
  fs::path save_folder_for(const Design& design) const;
  Reply<Trial> trial_of(const Design& design, request::Measure asked) const;
  Record measured(Record record, const Design& design, const Build& build);
  void report_doubts(Record& record, const Design& design, const Build& build);
  bool withdraw_failed_control();
  bool try_final();

  SweepParts sweep_;
  const StoredCase& stored_;
  ProblemNames names_;
  Workload workload_;
  Traffic traffic_;
  std::optional<Json> features_;
  std::optional<Finals> finals_;
  SharedRecord ranked_;  ///< Any ranked record of the case leads to its contest.
  SharedRecord control_;
  double best_ms_ = 0;
};

}  // namespace clsweep
