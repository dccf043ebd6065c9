// SPDX-License-Identifier: BSD-3-Clause
// Layouts that leave a CSR matrix as it is, and only cut it into tiles or tasks.
#include <algorithm>

#include "runtime/layouts/balance.hpp"
#include "runtime/layouts/csr_pattern.hpp"
#include "runtime/layouts/sparse_layouts.hpp"
#include "support/arithmetic.hpp"

namespace clsweep {
namespace {

/// A place in the walk through a CSR matrix: the rows finished and the entries passed.
struct Place {
  std::int32_t row = 0;
  std::int32_t entry = 0;
};

/// Walks the matrix from tile to tile. `advance` gives the place at which a tile ends.
template <typename Advance>
Layout tiled(const CsrPattern& matrix, Advance advance) {
  Indices rows{0};
  Indices entries{0};
  bool splits_a_row = false;
  for (Place place; place.row < matrix.rows;) {
    place = advance(place);
    rows.push_back(place.row);
    entries.push_back(place.entry);
    splits_a_row = splits_a_row || place.entry != matrix.starts[place.row];
  }
  const std::int64_t tiles = std::ssize(rows) - 1;
  Layout layout;
  layout.dimensions = {{"tiles", tiles}, {"carries", splits_a_row ? tiles : 0}};
  layout.tables = {{"tile_rows", Array(std::move(rows))},
                   {"tile_entries", Array(std::move(entries))}};
  return layout;
}

constexpr std::int64_t rows_per_piece = 32;

/// Writing a row of the result costs about as much as this many entries.
constexpr std::int64_t row_cost = 4;

}  // namespace

Layout make_row_tiles(const LayoutInput& input) {
  const CsrPattern matrix(input);
  const std::int32_t size = input.parameter("size", 1, max_index);
  return tiled(matrix, [&](const Place start) -> Place {
    std::int32_t row = start.row;
    while (row < matrix.rows && row - start.row < size &&
           matrix.starts[row + 1] - start.entry <= size) {
      ++row;
    }
    return {row, row > start.row ? matrix.starts[row] : start.entry + size};
  });
}

Layout make_merge_tiles(const LayoutInput& input) {
  const CsrPattern matrix(input);
  const std::int64_t size = input.parameter("size", 1, max_index);
  return tiled(matrix, [&](const Place start) -> Place {
    const std::int64_t steps = size + start.row + start.entry;
    std::int32_t row = start.row;
    while (row < matrix.rows && std::int64_t{matrix.starts[row + 1]} + row < steps) {
      ++row;
    }
    return {row, static_cast<std::int32_t>(std::min<std::int64_t>(steps - row, matrix.nnz()))};
  });
}

Layout make_row_tasks(const LayoutInput& input) {
  const CsrPattern matrix(input);
  const auto first_row = [&](std::int64_t piece) {
    return static_cast<std::int32_t>(std::min<std::int64_t>(piece * rows_per_piece, matrix.rows));
  };
  std::vector<std::int64_t> costs;
  for (std::int64_t piece = 0; first_row(piece) < matrix.rows; ++piece) {
    const std::int32_t begin = first_row(piece);
    const std::int32_t end = first_row(piece + 1);
    costs.push_back(matrix.starts[end] - matrix.starts[begin] + row_cost * (end - begin));
  }
  Indices task_rows = balanced_tasks(costs);
  std::transform(task_rows.begin(), task_rows.end(), task_rows.begin(), first_row);
  Layout layout;
  add_tasks(layout, "task_rows", std::move(task_rows));
  return layout;
}

}  // namespace clsweep
