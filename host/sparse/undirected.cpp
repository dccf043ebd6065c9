// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/undirected.hpp"

#include <algorithm>

#include "sparse/limits.hpp"
#include "sparse/stored_forms.hpp"
#include "support/error.hpp"

namespace clsweep {
namespace {

const double* value_at(const Csr& matrix, std::int32_t row, std::int32_t col) {
  const auto end = matrix.columns.begin() + matrix.row_starts[row + 1];
  const auto found = std::lower_bound(matrix.columns.begin() + matrix.row_starts[row], end, col);
  return found != end && *found == col ? &matrix.values[found - matrix.columns.begin()] : nullptr;
}

}  // namespace

Csr in_both_directions(std::string_view file, Csr listed, bool weighted) {
  const std::int32_t nodes = listed.rows;
  TripletBlocks entries;
  std::int64_t count = listed.nnz();
  for (std::int32_t from = 0; from < nodes; ++from) {
    for (std::int32_t edge = listed.row_starts[from]; edge < listed.row_starts[from + 1]; ++edge) {
      const std::int32_t to = listed.columns[edge];
      const double value = listed.values[edge];
      const double* const back = value_at(listed, to, from);
      if (back == nullptr) {
        entries.add({to, from, value});
        ++count;
      } else if (weighted && *back != value) {
        refuse(
            "{}: found the weight {} from node {} to {} and {} back, expected one weight in an "
            "undirected graph",
            file, value, from, to, *back);
      }
      entries.add({from, to, back != nullptr ? std::max(value, *back) : value});
    }
  }
  require_32_bit_count(file, count);
  listed = Csr();
  return assemble_blocks(nodes, nodes, entries.take());
}

}  // namespace clsweep
