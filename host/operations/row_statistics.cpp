// SPDX-License-Identifier: BSD-3-Clause
#include "operations/row_statistics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace clsweep {

RowStatistics row_statistics(std::span<const std::int32_t> row_starts) {
  std::vector<std::int32_t> lengths(row_starts.size() - 1);
  if (lengths.empty()) {
    return {};
  }
  const auto rows = static_cast<double>(lengths.size());
  RowStatistics statistics;
  statistics.mean = row_starts.back() / rows;
  double squares = 0;
  for (std::size_t row = 0; row < lengths.size(); ++row) {
    lengths[row] = row_starts[row + 1] - row_starts[row];
    squares += (lengths[row] - statistics.mean) * (lengths[row] - statistics.mean);
  }
  statistics.deviation = std::sqrt(squares / rows);
  statistics.shortest = *std::min_element(lengths.begin(), lengths.end());
  statistics.longest = *std::max_element(lengths.begin(), lengths.end());
  statistics.empty = std::count(lengths.begin(), lengths.end(), 0);
  const auto middle = lengths.begin() + std::ssize(lengths) / 2;
  std::nth_element(lengths.begin(), middle, lengths.end());
  statistics.median = *middle;
  return statistics;
}

std::string describe(const RowStatistics& statistics) {
  return fmt::format(
      "row lengths: min {}, median {}, mean {:.1f}, max {}, deviation {:.1f}; {} empty rows",
      statistics.shortest, statistics.median, statistics.mean, statistics.longest,
      statistics.deviation, statistics.empty);
}

}  // namespace clsweep
