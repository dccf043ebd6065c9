// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/stored_forms.hpp"

#include <numeric>

namespace clsweep {

std::vector<Triplets> entries_of(const Csc& columns) {
  TripletBlocks entries;
  const auto& starts = columns.column_starts;
  for (std::int32_t col = 0; col < std::ssize(starts) - 1; ++col) {
    for (std::int32_t entry = starts[col]; entry < starts[col + 1]; ++entry) {
      entries.add({columns.rows[entry], col, columns.values[entry]});
    }
  }
  return entries.take();
}

Csr full_matrix(std::int32_t rows, std::int32_t cols, std::vector<double> values) {
  Csr matrix;
  matrix.rows = rows;
  matrix.cols = cols;
  matrix.values = std::move(values);
  matrix.columns.resize(matrix.values.size());
  matrix.row_starts.reserve(static_cast<std::size_t>(rows) + 1);
  for (std::int32_t row = 0; row < rows; ++row) {
    const auto start = matrix.columns.begin() + matrix.nnz();
    std::iota(start, start + cols, 0);
    matrix.row_starts.push_back(matrix.nnz() + cols);
  }
  return matrix;
}

}  // namespace clsweep
