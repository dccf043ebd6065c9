// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>

#include "operations/operation.hpp"

namespace clsweep {

/// `rows`, `cols` and `nnz` of the recipe's matrix, or else the sizes m, k and nnz.
/// `default_nnz` is told the rows and columns.
Integers sparse_dimensions(const Recipe& recipe, std::int64_t default_rows,
                           std::int64_t default_cols,
                           std::int64_t (*default_nnz)(std::int64_t, std::int64_t));

/// Adds Ap, Aj and Ax to both value sets, and the summary. Without a matrix, the recipe gets a
/// uniform one. Returns the largest integer of the exact set, with which the longest row is exact.
std::uint32_t add_sparse_operand(Case& result, Recipe& recipe);

}  // namespace clsweep
