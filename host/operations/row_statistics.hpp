// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace clsweep {

/// Of the rows' lengths, which decide much of what variant wins.
struct RowStatistics {
  std::int32_t shortest = 0;
  std::int32_t median = 0;
  std::int32_t longest = 0;
  std::int64_t empty = 0;
  double mean = 0;
  double deviation = 0;
};

RowStatistics row_statistics(std::span<const std::int32_t> row_starts);

std::string describe(const RowStatistics& statistics);

}  // namespace clsweep
