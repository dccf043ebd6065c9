// SPDX-License-Identifier: LGPL-2.1-only
// Matrices whose columns are uniform. They differ in how long their rows are.
#include "csr_gen/column_sampler.hpp"
#include "csr_gen/generators.hpp"
#include "csr_gen/rows.hpp"
#include "csr_gen/streams.hpp"

namespace clsweep {
namespace {

void scatter_entries(Csr& matrix, std::uint64_t seed) {
  parallel_rows(matrix, [&](std::int32_t first_row, std::int32_t end_row) {
    ColumnSampler sampler(matrix.cols);
    for (std::int32_t row = first_row; row < end_row; ++row) {
      Random random = random_for(seed, Draw::columns, row);
      sampler.fill(columns_of(matrix, row), random);
    }
  });
  draw_values(matrix, seed);
}

}  // namespace

Csr uniform_matrix(std::int32_t rows, std::int32_t cols, std::int64_t nnz, std::uint64_t seed) {
  require_size(rows, cols, nnz);
  const auto start_of = [&](std::int64_t row) { return row * nnz / rows; };
  Csr matrix = lay_out_rows(rows, cols, [&](std::int64_t row) {
    return static_cast<std::int32_t>(start_of(row + 1) - start_of(row));
  });
  scatter_entries(matrix, seed);
  return matrix;
}

}  // namespace clsweep
