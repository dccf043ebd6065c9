// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/case.hpp"
#include "model/design.hpp"
#include "model/status.hpp"

namespace clsweep {

/// Gives an outcome if the design's specialization, its constraints or its kernels' `parameters`
/// keep it from running on the case.
std::optional<Outcome> obstacle_to(const Design& design, const Case& test_case,
                                   const Json& parameters);

/// Gives the positions of the designs that get a row on a case. If the case is `one_of_several`, a
/// design that is specialized on another case gives way to its sibling for this case.
std::vector<std::size_t> designs_for(const std::vector<Design>& designs, const Case& test_case,
                                     bool one_of_several);

}  // namespace clsweep
