// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string>

#include "bench/stopping_rule.hpp"
#include "model/profile.hpp"
#include "worker/worker.hpp"

namespace clsweep {

/// Which stored outcomes are made again although they still hold.
enum class Redo { nothing, failures, everything };

struct Settings {
  std::string device;
  std::optional<std::string> label;
  TimeLimits limits;
  Redo redo = Redo::nothing;
  std::size_t jobs = 0;  ///< The number of parallel builds; 0 means one per processor.
  StoppingRule stopping;
  std::size_t finalists = 24;  ///< With 0 there is no final, and no control design.
  std::string cache = "warm";
  std::optional<Profile> profile;  ///< A profile replaces the measured ceilings.
  /// Each requested library, or `all`, with its path if the user gave a path.
  std::map<std::string, std::string> baselines;
  std::vector<fs::path> library_folders;  ///< These folders are searched after the loader's.

  /// `then` are the limits of the stored outcome. A time-out says nothing about a longer limit.
  bool may_reuse(const Outcome& outcome, TimeLimits then) const {
    const bool limit_was_shorter = then.run_s < limits.run_s || then.build_s < limits.build_s;
    if (redo == Redo::everything || (outcome.status == Status::timeout && limit_was_shorter)) {
      return false;
    }
    return redo == Redo::nothing || outcome.is_ok();
  }
};

}  // namespace clsweep
