// SPDX-License-Identifier: BSD-3-Clause
#include "model/shifted_rows.hpp"

#include "support/parallel.hpp"

namespace clsweep {

CLSWEEP_FOR_WIDE_VECTORS bool continue_diagonals(std::span<const std::int32_t> starts,
                                                 std::span<const std::int32_t> columns,
                                                 std::size_t first, std::size_t end) {
  const std::int32_t length = starts[first] - starts[first - 1];
  for (std::size_t row = first; row < end; ++row) {
    if (starts[row + 1] - starts[row] != length) {
      return false;
    }
  }
  std::int32_t differences = 0;
  for (std::int64_t entry = starts[first]; entry < starts[end]; ++entry) {
    differences |= columns[entry] - columns[entry - length] - 1;
  }
  return differences == 0;
}

}  // namespace clsweep
