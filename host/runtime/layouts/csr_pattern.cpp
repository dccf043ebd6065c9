// SPDX-License-Identifier: BSD-3-Clause
#include "runtime/layouts/csr_pattern.hpp"

#include <algorithm>

#include "support/error.hpp"
#include "support/parallel.hpp"

namespace clsweep {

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
    for (std::size_t row = begin; row < end; ++row) {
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
