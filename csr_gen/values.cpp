// SPDX-License-Identifier: LGPL-2.1-only
#include "csr_gen/values.hpp"

#include <algorithm>

#include "csr_gen/rows.hpp"
#include "support/random.hpp"

namespace clsweep {

void set_values(Csr& matrix, std::string_view kind, std::uint64_t seed) {
  const bool are_ones = kind == "ones";
  const bool by_diagonal = kind == "constant";
  parallel_rows(matrix, [&](std::int32_t first_row, std::int32_t end_row) {
    for (std::int32_t row = first_row; row < end_row; ++row) {
      for (std::int32_t entry = matrix.row_starts[row]; entry < matrix.row_starts[row + 1];
           ++entry) {
        const std::uint64_t near = std::min(row, matrix.columns[entry]);
        const std::uint64_t far = std::max(row, matrix.columns[entry]);
        matrix.values[entry] =
            are_ones ? 1 : Random(seed, by_diagonal ? far - near : near << 32 | far).signed_unit();
      }
    }
  });
}

}  // namespace clsweep
