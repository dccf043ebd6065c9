// SPDX-License-Identifier: BSD-3-Clause
#include "runtime/layouts/hybrid_bands.hpp"

#include <algorithm>

#include "model/shifted_rows.hpp"

namespace clsweep {
namespace {

/// Whether each of the `lanes` rows from `top` on continues the band that starts in the row
/// `model`.
bool repeats(const CsrPattern& matrix, std::int32_t model, std::int32_t top, std::int32_t lanes) {
  const std::int32_t length = matrix.length(model);
  return length > 0 &&
         matrix.starts[top + lanes] - matrix.starts[top] == std::int64_t{lanes} * length &&
         // The last row is the likeliest to differ, so one of its entries is tested first.
         matrix.columns[matrix.starts[top + lanes] - 1] - (top + lanes - 1) ==
             matrix.columns[matrix.starts[model + 1] - 1] - model &&
         continue_diagonals(matrix.starts, matrix.columns, std::max(top, model + 1), top + lanes);
}

std::int32_t* write_slice(std::int32_t first_entry, std::int32_t length, std::int32_t lanes,
                          std::int32_t* positions) {
  for (std::int32_t step = 0; step < length; ++step) {
    for (std::int32_t lane = 0; lane < lanes; ++lane) {
      *positions++ = first_entry + lane * length + step;
    }
  }
  return positions;
}

}  // namespace

BlockBands find_bands(const CsrPattern& matrix, std::int32_t lanes, std::int32_t first_row,
                      std::int32_t end_row) {
  BlockBands found;
  for (std::int32_t top = first_row; top < end_row;) {
    std::int32_t bottom = top;
    while (end_row - bottom >= lanes && repeats(matrix, top, bottom, lanes)) {
      bottom += lanes;
    }
    if (bottom > top) {
      found.bands.insert(found.bands.end(), {top, bottom, matrix.length(top)});
      found.entries += matrix.starts[bottom] - matrix.starts[top];
      for (const std::int32_t column :
           matrix.columns.subspan(matrix.starts[top], matrix.length(top))) {
        found.offsets.push_back(column - top);
      }
    }
    top = std::max(bottom, top + 1);
  }
  return found;
}

void take_bands(const CsrPattern& matrix, std::int32_t lanes, const BlockBands& found,
                bool have_own_values, OpenBlock& block) {
  found.for_each([&](std::int32_t top, std::int32_t bottom, auto /*offsets*/) {
    std::fill_n(&block.in_band[top - block.first_row], bottom - top, 1);
    for (std::int32_t row = top; row < bottom && have_own_values; row += lanes) {
      block.next_position =
          write_slice(matrix.starts[row], matrix.length(top), lanes, block.next_position);
    }
  });
}

}  // namespace clsweep
