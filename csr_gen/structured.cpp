// SPDX-License-Identifier: LGPL-2.1-only
// Matrices whose pattern involves no chance.
#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <utility>

#include "csr_gen/generators.hpp"
#include "csr_gen/rows.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"

namespace clsweep {
namespace {

/// A square or cubic grid. A square is a cube that is one point deep.
struct Grid {
  std::int32_t side;
  std::int32_t depth;
  Stencil stencil;

  std::int64_t nnz() const {
    const std::int64_t points = std::int64_t{side} * side * depth;
    if (stencil == Stencil::box) {
      return (3LL * side - 2) * (3LL * side - 2) * (3LL * depth - 2);
    }
    // Along each axis, the points of two faces lack a neighbour.
    return 7 * points - 2 * (points / side + points / side + points / depth);
  }

  /// Calls visit(neighbour) in ascending order, for the point itself too.
  template <typename Visit>
  void for_each_neighbour(std::int32_t point, Visit&& visit) const {
    const auto [first_x, last_x] = steps_from(point % side, side);
    const auto [first_y, last_y] = steps_from(point / side % side, side);
    const auto [first_z, last_z] = steps_from(point / side / side, depth);
    for (int z = first_z; z <= last_z; ++z) {
      for (int y = first_y; y <= last_y; ++y) {
        for (int x = first_x; x <= last_x; ++x) {
          if (stencil == Stencil::box || std::abs(x) + std::abs(y) + std::abs(z) <= 1) {
            visit(point + ((z * side + y) * side + x));
          }
        }
      }
    }
  }

  /// The lowest and highest step along one axis that stay inside the grid.
  static std::pair<int, int> steps_from(std::int32_t position, std::int32_t extent) {
    return {position > 0 ? -1 : 0, position + 1 < extent ? 1 : 0};
  }
};

}  // namespace

Csr banded_matrix(std::int32_t size, std::int32_t bandwidth, std::uint64_t seed) {
  if (bandwidth < 0) {
    refuse("found a bandwidth of {}, expected 0 or more", bandwidth);
  }
  require_shape(size, size);
  const std::int64_t reach = std::min(bandwidth, size - 1);
  require_size(size, size, size * (2 * reach + 1) - reach * (reach + 1));

  const auto first_column = [&](std::int32_t row) {
    return static_cast<std::int32_t>(std::max<std::int64_t>(row - reach, 0));
  };
  Csr matrix = lay_out_rows(size, size, [&](std::int32_t row) {
    const std::int64_t end = std::min<std::int64_t>(row + reach + 1, size);
    return static_cast<std::int32_t>(end - first_column(row));
  });
  parallel_rows(matrix, [&](std::int32_t row) {
    const auto columns = columns_of(matrix, row);
    std::iota(columns.begin(), columns.end(), first_column(row));
  });
  draw_values(matrix, seed);
  return matrix;
}

Csr stencil_matrix(int dimensions, std::int32_t side, Stencil stencil, std::uint64_t seed) {
  if ((dimensions != 2 && dimensions != 3) || side < 1) {
    refuse("found a {}-D grid of side {}, expected 2-D or 3-D and a side from 1", dimensions, side);
  }
  const Grid grid{side, dimensions == 3 ? side : 1, stencil};
  if (std::int64_t{side} * side > max_index / grid.depth) {
    refuse("the matrix would have {}^{} rows, but 32-bit indices allow {}", side, dimensions,
           max_index);
  }
  const std::int32_t points = side * side * grid.depth;
  require_size(points, points, grid.nnz());

  Csr matrix = lay_out_rows(points, points, [&](std::int32_t row) {
    std::int32_t length = 0;
    grid.for_each_neighbour(row, [&](std::int32_t) { ++length; });
    return length;
  });
  parallel_rows(matrix, [&](std::int32_t row) {
    auto next = columns_of(matrix, row).begin();
    grid.for_each_neighbour(row, [&](std::int32_t neighbour) { *next++ = neighbour; });
  });
  draw_values(matrix, seed);
  return matrix;
}

Csr repeated_matrix(const Csr& block, std::int32_t copies) {
  const std::int64_t count = copies;
  require_size(count * block.rows, count * block.cols, count * block.nnz());

  Csr matrix = lay_out_rows(copies * block.rows, copies * block.cols, [&](std::int32_t row) {
    return block.row_starts[row % block.rows + 1] - block.row_starts[row % block.rows];
  });
  for (std::int32_t copy = 0; copy < copies; ++copy) {
    const std::int32_t first_entry = copy * block.nnz();
    std::transform(block.columns.begin(), block.columns.end(), matrix.columns.begin() + first_entry,
                   [shift = copy * block.cols](std::int32_t column) { return column + shift; });
    std::copy(block.values.begin(), block.values.end(), matrix.values.begin() + first_entry);
  }
  return matrix;
}

}  // namespace clsweep
