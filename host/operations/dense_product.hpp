// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <span>
#include <vector>

namespace clsweep {

/// The product of row-major matrices, the left with `depth` columns and the right with `depth`
/// rows. Blocked and threaded, and the same bits on every processor.
std::vector<double> dense_product(std::span<const double> left, std::span<const double> right,
                                  std::size_t depth);

}  // namespace clsweep
