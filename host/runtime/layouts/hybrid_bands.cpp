// SPDX-License-Identifier: BSD-3-Clause
#include "runtime/layouts/hybrid_bands.hpp"

#include <algorithm>

namespace clsweep {
namespace {

/// Whether each of the `lanes` rows from `top` on is the row `model`, shifted along the diagonal.
bool repeats(const CsrPattern& matrix, std::int32_t model, std::int32_t top, std::int32_t lanes) {
  const std::int32_t length = matrix.length(model);
  if (length == 0 ||
      matrix.starts[top + lanes] - matrix.starts[top] != std::int64_t{lanes} * length) {
    return false;
  }
  const auto pattern = matrix.columns.subspan(matrix.starts[model], length);
  // The last row is the likeliest to differ.
  for (std::int32_t row = top + lanes - 1; row >= top; --row) {
    const auto is_shifted = [=](std::int32_t above, std::int32_t below) {
      return below - above == row - model;
    };
    if (!std::ranges::equal(pattern, matrix.columns.subspan(matrix.starts[row], matrix.length(row)),
                            is_shifted)) {
      return false;
    }
  }
  return true;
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

BlockBands take_bands(const CsrPattern& matrix, std::int32_t lanes, OpenBlock& block) {
  BlockBands found;
  for (std::int32_t top = block.first_row; top < block.end_row;) {
    std::int32_t bottom = top;
    for (; block.end_row - bottom >= lanes && repeats(matrix, top, bottom, lanes);
         bottom += lanes) {
      block.next_position =
          write_slice(matrix.starts[bottom], matrix.length(top), lanes, block.next_position);
    }
    if (bottom > top) {
      found.bands.insert(found.bands.end(), {top, bottom, matrix.length(top)});
      for (const std::int32_t column :
           matrix.columns.subspan(matrix.starts[top], matrix.length(top))) {
        found.offsets.push_back(column - top);
      }
      std::fill_n(&block.in_band[top - block.first_row], bottom - top, 1);
    }
    top = std::max(bottom, top + 1);
  }
  return found;
}

}  // namespace clsweep
