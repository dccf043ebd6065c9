// SPDX-License-Identifier: LGPL-2.1-only
// Matrices whose columns are uniform. They differ in how long their rows are.
#include <algorithm>
#include <cmath>

#include "csr_gen/column_sampler.hpp"
#include "csr_gen/generators.hpp"
#include "csr_gen/normal.hpp"
#include "csr_gen/rows.hpp"
#include "support/error.hpp"

namespace clsweep {
namespace {

void scatter_entries(Csr& matrix, std::uint64_t seed) {
  parallel_rows(matrix, [&, sampler = ColumnSampler(matrix.cols)](std::int32_t row) mutable {
    Random random = random_for(seed, Draw::columns, row);
    sampler.fill(columns_of(matrix, row), random);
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

Csr opendwarfs_matrix(std::int32_t rows, std::int32_t cols, double density_ppm,
                      double relative_deviation, std::uint64_t seed) {
  const double mean = cols * density_ppm / 1e6;
  const double deviation = relative_deviation * mean;
  if (!(density_ppm >= 0 && density_ppm <= 1e6)) {
    refuse("found a density of {} ppm, expected 0 to 1000000", density_ppm);
  }
  if (relative_deviation < 0 || !std::isfinite(deviation)) {
    refuse("found a deviation of {}, expected a finite number from 0", relative_deviation);
  }
  const double longest = std::min<double>(cols, std::floor(2 * mean));
  require_size(rows, cols, rows * std::llround(std::min(mean, longest)));

  Csr matrix = lay_out_rows(rows, cols, [&](std::int32_t row) {
    Random random = random_for(seed, Draw::row_length, row);
    const double length = mean + deviation * standard_normal(random);
    return static_cast<std::int32_t>(std::clamp(std::round(length), 0.0, longest));
  });
  scatter_entries(matrix, seed);
  return matrix;
}

}  // namespace clsweep
