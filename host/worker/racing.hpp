// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <deque>

#include "measure/race.hpp"
#include "worker/trial.hpp"

namespace clsweep {

/// Times designs in rounds, each in a new random order, until every placing is settled or the
/// time is up. One that has clearly lost drops out. They must have the real values loaded.
Turns race(std::deque<BoundDesign>& designs, const ValueSet& values, const TrialOptions& options,
           double tie_margin);

}  // namespace clsweep
