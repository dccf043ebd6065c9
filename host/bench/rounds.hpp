// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <vector>

#include "bench/sampler.hpp"
#include "model/ties.hpp"

namespace clsweep {

struct RoundRules {
  double budget_s = 0;
  double tie_margin = widest_tie_margin;
  bool by_host = false;  ///< Whether the host's clock decides the placings.
  /// The number of libraries, which lead the list. They run in every round and are not ranked.
  std::size_t libraries = 0;
  /// Is called before each contestant's turn, so that a crash or a hang can be attributed.
  std::function<void(std::size_t)> on_turn = [](std::size_t /*contestant*/) {};
};

struct Rounds {
  RoundTimes device_ms;
  RoundTimes wall_ms;  ///< A contestant that ran behind a gate has no wall times.
  CLSWEEP_FIELDS(device_ms, wall_ms)
};

/// Verifies contestants and times them in rounds, each in a new random order, until every placing
/// is settled or the time is up. A design that has clearly lost drops out. Throws WrongResult.
Rounds time_in_rounds(const std::vector<Contestant*>& contestants, const SamplerOptions& options,
                      const RoundRules& rules);

}  // namespace clsweep
