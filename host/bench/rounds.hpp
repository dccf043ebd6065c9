// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <vector>

#include "bench/trial.hpp"
#include "model/ties.hpp"

namespace clsweep {

/// Times designs in rounds, each in a new random order, until every placing is settled or the
/// time is up. One that has clearly lost drops out. They must have the real values loaded.
RoundTimes time_in_rounds(const std::vector<Contestant*>& designs, const TrialOptions& options,
                          double tie_margin);

}  // namespace clsweep
