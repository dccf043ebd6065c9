// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "model/ceilings.hpp"
#include "model/record.hpp"

namespace clsweep {

/// Fills in the plain speed of light, as a row and the answer of `sol` state it.
Light light_of(const SpeedOfLight& light, const Ceilings& ceilings);

/// Compares a record's time, if it has any, with the speed of light and the design's own limit.
Light judge(const Record& record, Ceilings ceilings);

/// Whether the judgement shows that the ceilings are too low.
bool beats_its_ceilings(const Light& light);

}  // namespace clsweep
