// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <functional>

#include "bench/contestant.hpp"
#include "bench/probes.hpp"
#include "bench/stopping_rule.hpp"
#include "model/json.hpp"

namespace clsweep {

struct TrialOptions {
  StoppingRule stopping;
  const CacheFlusher* flusher = nullptr;  ///< Set for a cold cache.
  fs::path save_folder;                   ///< Empty if the outputs are not wanted.
  /// Told before and after the device works, since only that counts against the time limit.
  std::function<void(bool running)> on_device;
  bool gated = false;  ///< Whether a sample is enqueued whole before it starts.
};

struct Sample {
  double device_ms = 0;
  std::optional<double> wall_ms;  ///< Unknown behind a gate.
};

/// One timed application, after restoring the outputs and flushing the cache if that is asked.
Sample take_sample(Contestant& contestant, const TrialOptions& options);

/// Verifies a contestant on both value sets, times it, and verifies it again. Returns the fields of
/// its record: the status `ok` with samples, or `wrong` with a message.
Json run_trial(Contestant& contestant, const Case& problem, const TrialOptions& options);

}  // namespace clsweep
