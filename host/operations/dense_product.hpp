// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <span>
#include <vector>

namespace clsweep {

/// Multiplies row-major matrices whose inner dimension is `depth`. Every processor gets equal bits.
std::vector<double> dense_product(std::span<const double> left, std::span<const double> right,
                                  std::size_t depth);

}  // namespace clsweep
