// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "operations/operation.hpp"

namespace clsweep {

/// Returns `rows`, `cols` and `nnz` of the user's matrix, or else the sizes m, k and nnz.
/// `default_nnz` is called with the rows and the columns.
Integers sparse_dimensions(const Ingredients& ingredients, std::int64_t default_rows,
                           std::int64_t default_cols,
                           std::int64_t (*default_nnz)(std::int64_t, std::int64_t));

/// Adds the summary, and Ap, Aj and Ax of the user's matrix or of a uniform one. Returns the
/// largest integer factor with which the sum of the longest row stays exact.
std::uint32_t add_sparse_operand(Case& result, Ingredients& ingredients);

/// Expects `output` to be A times the operand `dense`, in all value sets. An output that is also an
/// operand is added to. Refuses sums that overflow.
void add_sparse_product(Case& result, const Ingredients& ingredients, const std::string& dense,
                        const std::string& output);

}  // namespace clsweep
