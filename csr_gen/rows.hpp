// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "sparse/csr.hpp"

// The steps that generators share: check the size, lay out the rows, fill them.

namespace clsweep {

/// The memory that a Csr takes.
std::uint64_t csr_bytes(std::int64_t rows, std::int64_t nnz);

/// Refuses a shape that is empty or past 32-bit indices.
void require_shape(std::int64_t rows, std::int64_t cols);

/// Refuses a bad shape, and more entries than the cells, 32-bit indices or the free memory allow.
void require_size(std::int64_t rows, std::int64_t cols, std::int64_t nnz);

/// A matrix with its row starts set and room for the entries. `length_of(row)` runs on all threads.
Csr lay_out_rows(std::int32_t rows, std::int32_t cols,
                 const std::function<std::int32_t(std::int32_t)>& length_of);

/// Calls task(first_row, end_row) on all threads, for runs of rows that are about equal in work.
/// Empty rows at the end of the matrix are left out.
void parallel_rows(const Csr& matrix, const std::function<void(std::int32_t, std::int32_t)>& task);

inline std::span<std::int32_t> columns_of(Csr& matrix, std::int32_t row) {
  return {matrix.columns.data() + matrix.row_starts[row],
          matrix.columns.data() + matrix.row_starts[row + 1]};
}

/// Gives every entry a value from (-1, 1].
void draw_values(Csr& matrix, std::uint64_t seed);

}  // namespace clsweep
