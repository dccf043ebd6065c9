// SPDX-License-Identifier: LGPL-2.1-only
#include "csr_gen/rows.hpp"

#include <algorithm>
#include <numeric>

#include "support/arithmetic.hpp"
#include "support/error.hpp"
#include "support/memory.hpp"

namespace clsweep {

std::uint64_t csr_bytes(std::int64_t rows, std::int64_t nnz) {
  return (rows + 1) * sizeof(std::int32_t) + nnz * (sizeof(std::int32_t) + sizeof(double));
}

void require_shape(std::int64_t rows, std::int64_t cols) {
  if (rows < 1 || cols < 1) {
    refuse("the matrix would be {} x {}, expected at least one row and one column", rows, cols);
  }
  if (rows > max_index || cols > max_index) {
    refuse("the matrix would be {} x {}, but 32-bit indices allow {} rows and columns", rows, cols,
           max_index);
  }
}

void require_size(std::int64_t rows, std::int64_t cols, std::int64_t nnz) {
  require_shape(rows, cols);
  if (nnz < 0 || nnz > rows * cols) {
    refuse("a {} x {} matrix has {} cells and cannot hold {} entries", rows, cols, rows * cols,
           nnz);
  }
  if (nnz > max_index) {
    refuse("the matrix would have {} entries, but 32-bit indices allow {}", nnz, max_index);
  }
  require_memory(csr_bytes(rows, nnz),
                 fmt::format("a {} x {} matrix with {} entries", rows, cols, nnz));
}

Csr lay_out_rows(std::int32_t rows, std::int32_t cols,
                 const std::function<std::int32_t(std::int32_t)>& length_of) {
  Csr matrix;
  matrix.rows = rows;
  matrix.cols = cols;
  auto& starts = matrix.row_starts;
  starts.resize(static_cast<std::size_t>(rows) + 1);
  parallel_each(rows, generator_grain, [&](std::size_t row) {
    starts[row + 1] = length_of(static_cast<std::int32_t>(row));
  });
  // Random lengths may add up to more than the caller expected.
  const std::int64_t nnz = std::accumulate(starts.begin(), starts.end(), std::int64_t{0});
  if (nnz > max_index) {
    require_size(rows, cols, nnz);
  }
  require_memory(csr_bytes(0, nnz), fmt::format("a matrix with {} entries", nnz));
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  matrix.columns.resize(nnz);
  matrix.values.resize(nnz);
  return matrix;
}

void draw_values(Csr& matrix, std::uint64_t seed) {
  parallel_rows(matrix, [&](std::int32_t row) {
    Random random = random_for(seed, Draw::values, row);
    std::generate(matrix.values.begin() + matrix.row_starts[row],
                  matrix.values.begin() + matrix.row_starts[row + 1],
                  [&] { return random.signed_unit(); });
  });
}

void set_values(Csr& matrix, std::string_view kind, std::uint64_t seed) {
  const bool are_ones = kind == "ones";
  const bool by_diagonal = kind == "constant";
  parallel_rows(matrix, [&](std::int32_t row) {
    for (std::int32_t entry = matrix.row_starts[row]; entry < matrix.row_starts[row + 1]; ++entry) {
      const std::uint64_t near = std::min(row, matrix.columns[entry]);
      const std::uint64_t far = std::max(row, matrix.columns[entry]);
      matrix.values[entry] =
          are_ones ? 1 : Random(seed, by_diagonal ? far - near : near << 32 | far).signed_unit();
    }
  });
}

}  // namespace clsweep
