// SPDX-License-Identifier: BSD-3-Clause
#include "runtime/layouts/csr_pattern.hpp"

#include <algorithm>

#include "support/error.hpp"
#include "support/parallel.hpp"

namespace clsweep {
namespace {

/// Counts the columns that do not exceed their left neighbour, or gives -1 if one is out of range.
CLSWEEP_FOR_WIDE_VECTORS std::int64_t falls_in(std::span<const std::int32_t> columns,
                                               std::uint32_t cols) {
  std::int32_t falls = 0;
  std::uint32_t largest = columns.empty() ? 0 : columns[0];
  for (std::size_t entry = 1; entry < columns.size(); ++entry) {
    falls += columns[entry] <= columns[entry - 1] ? 1 : 0;
    largest = std::max(largest, static_cast<std::uint32_t>(columns[entry]));
  }
  return largest < cols ? falls : -1;
}

/// Columns may fall only where a row starts. That can be tested in vectors, however short the rows.
bool rows_rise(const CsrPattern& matrix, std::size_t begin, std::size_t end) {
  const std::int32_t first = matrix.starts[begin];
  std::int64_t falls_at_starts = 0;
  for (std::size_t row = begin + 1; row < end; ++row) {
    const std::int32_t start = matrix.starts[row];
    const bool is_inner = start > first && start < matrix.starts[row + 1];
    falls_at_starts += is_inner && matrix.columns[start] <= matrix.columns[start - 1] ? 1 : 0;
  }
  return falls_at_starts ==
         falls_in(matrix.columns.subspan(first, matrix.starts[end] - first), matrix.cols);
}

}  // namespace

CsrPattern::CsrPattern(const LayoutInput& input)
    : rows(input.dimension("rows")),
      cols(input.dimension("cols")),
      starts(input.indices("Ap")),
      columns(input.indices("Aj")) {
  if (std::ssize(starts) != std::int64_t{rows} + 1 || starts.front() != 0 ||
      starts.back() != std::ssize(columns) || !std::is_sorted(starts.begin(), starts.end())) {
    refuse("Ap must rise from 0 to the length of Aj in {} steps", rows);
  }
  parallel_ranges(rows, 1 << 14, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = rows_rise(*this, begin, end) ? end : begin; row < end; ++row) {
      std::int32_t previous = -1;
      for (std::int32_t entry = starts[row]; entry < starts[row + 1]; previous = columns[entry++]) {
        if (columns[entry] <= previous || columns[entry] >= cols) {
          refuse("found Aj[{}] = {}, expected {} to {}, since a row's columns must rise", entry,
                 columns[entry], previous + 1, cols - 1);
        }
      }
    }
  });
}

}  // namespace clsweep
