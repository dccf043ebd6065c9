// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/limits.hpp"

#include "arrays/value_range.hpp"
#include "sparse/assemble.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"
#include "support/memory.hpp"

namespace clsweep {

void require_32_bit_count(std::string_view place, std::int64_t entries) {
  if (entries > max_index) {
    refuse("{}: found a matrix of {} entries, expected at most {} (the limit of 32-bit indices)",
           place, entries, max_index);
  }
}

void require_capacity(std::string_view place, std::int64_t rows, std::int64_t entries) {
  require_32_bit_count(place, entries);
  constexpr std::size_t entry_bytes = sizeof(Triplet) + sizeof(std::int32_t) + sizeof(double);
  require_memory(entries * entry_bytes + (rows + 1) * sizeof(std::int32_t),
                 fmt::format("{}: a matrix of {} rows and {} entries", place, rows, entries));
}

void require_fitting_sums(std::string_view file, const Csr& matrix, ElementType precision,
                          int first_index) {
  for (std::int32_t row = 0; row < matrix.rows; ++row) {
    for (std::int32_t entry = matrix.row_starts[row]; entry < matrix.row_starts[row + 1]; ++entry) {
      if (!fits(matrix.values[entry], precision)) {
        refuse("{}: found entries at row {}, column {} that sum to {}, expected {}", file,
               row + first_index, matrix.columns[entry] + first_index, matrix.values[entry],
               fitting_value(precision));
      }
    }
  }
}

}  // namespace clsweep
