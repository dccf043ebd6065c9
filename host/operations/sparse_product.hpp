// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "model/case.hpp"

namespace clsweep {

enum class Values { real, integers };

/// A `dense` + `start`, for the CSR matrix A among `operands`. Both are row-major with `width`
/// columns, and a null `start` is zero. Refuses sums that overflow, naming the `output`.
Expectation sparse_product(const Arrays& operands, const Array& dense, const Array* start,
                           std::size_t width, Values kind, std::string_view output);

}  // namespace clsweep
