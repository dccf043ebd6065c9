// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "runtime/bound_design.hpp"

namespace clsweep {

/// Runs a design of `spmv` on its matrix's structure with small integers, whose sums are exact in
/// any order, and throws Unsupported unless it gives the plain product. The fixed operands then get
/// their own values back.
void check_product(BoundDesign& bound, const Design& design, const Integers& dimensions,
                   const Arrays& fixed);

}  // namespace clsweep
