// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <functional>

#include "measure/gate.hpp"
#include "measure/probes.hpp"
#include "measure/stopping_rule.hpp"
#include "worker/bound_design.hpp"
#include "worker/laid_out_case.hpp"

namespace clsweep {

struct TrialOptions {
  StoppingRule stopping;
  const CacheFlusher* flusher = nullptr;  ///< Set for a cold cache.
  fs::path save_folder;                   ///< Empty if the outputs are not wanted.
  /// Told before and after the device works, since only that counts against the time limit.
  std::function<void(bool running)> on_device;
  Gate* gate = nullptr;            ///< Set on a GPU.
  DeviceCopies* copies = nullptr;  ///< Set on a GPU that has room for them.
};

struct Sample {
  double device_ms = 0;
  std::optional<double> wall_ms;  ///< Unknown behind a gate.
};

/// One timed application, after restoring the outputs and flushing the cache if that is asked.
Sample take_sample(BoundDesign& design, const ValueSet& values, const TrialOptions& options);

/// Verifies a design on both value sets, times it, and verifies it again. Returns the fields of
/// its record: the status `ok` with samples, or `wrong` with a message.
Json run_trial(BoundDesign& design, const Case& problem, const LaidOutCase& laid_out,
               const TrialOptions& options);

}  // namespace clsweep
