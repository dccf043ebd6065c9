// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <optional>
#include <string>

#include "model/case.hpp"
#include "model/design.hpp"

namespace clsweep {

/// Returns a reason if the design is specialized on other sizes or index tables than these.
std::optional<std::string> specialization_mismatch(const Design& design, const Integers& dimensions,
                                                   const Arrays& operands);

/// Names a broken constraint, or else a specialization_mismatch(). Refuses a faulty constraint.
std::optional<std::string> unsuitability(const Design& design, const Integers& dimensions,
                                         const Arrays& operands);

}  // namespace clsweep
