// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "runtime/bound_design.hpp"

namespace clsweep {

/// Whether the design is one of the built-in sparse products.
bool can_check_product(const OpenDesign& open);

/// Throws Unsupported unless the design gives the exact product of small integers, which have the
/// structure of `fixed` and the properties that its layout relies on. Restores the fixed values.
void check_product(BoundDesign& bound, const Design& design, const Arrays& fixed);

}  // namespace clsweep
