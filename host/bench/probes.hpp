// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "model/ceilings.hpp"
#include "runtime/session.hpp"

namespace clsweep {

/// Repeats all probes until a pass on an undisturbed device confirms the earlier passes.
MeasuredCeilings measure_ceilings(const Session& session);

}  // namespace clsweep
