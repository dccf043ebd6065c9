// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/case.hpp"
#include "model/design.hpp"

namespace clsweep {

/// The outcome of a design that cannot run on the case: by its specialization or constraints, or by
/// its kernels' `parameters`.
std::optional<Json> obstacle_to(const Design& design, const Case& problem, const Json& parameters);

/// The positions of the designs that get a row on a case. If it is `one_of_several`, a design that
/// is specialized on another one gives way to its sibling for this one.
std::vector<std::size_t> designs_for(const std::vector<Design>& designs, const Case& problem,
                                     bool one_of_several);

}  // namespace clsweep
