// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace clsweep {

/// A matrix in compressed sparse rows. Within a row the columns ascend and none repeats.
struct Csr {
  std::int32_t rows = 0;
  std::int32_t cols = 0;
  std::vector<std::int32_t> row_starts{0};  ///< rows + 1 positions in `columns` and `values`
  std::vector<std::int32_t> columns;
  std::vector<double> values;

  std::int32_t nnz() const { return row_starts.back(); }
  bool operator==(const Csr&) const = default;
};

/// Makes a list of one matrix, without the copy that braces would make.
inline std::vector<Csr> only_matrix(Csr matrix) {
  std::vector<Csr> matrices;
  matrices.push_back(std::move(matrix));
  return matrices;
}

}  // namespace clsweep
