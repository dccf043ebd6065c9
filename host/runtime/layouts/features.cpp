// SPDX-License-Identifier: BSD-3-Clause
#include "runtime/layouts/features.hpp"

#include <algorithm>
#include <cmath>

#include "support/arithmetic.hpp"

namespace clsweep {
namespace {

constexpr std::int32_t sampled_slices = 256;
constexpr std::int32_t rows_in_a_sample = 16;
constexpr std::int32_t sampled_in_a_row = 256;
constexpr std::int32_t columns_in_a_line = 16;

Json features_of_lengths(const CsrPattern& matrix) {
  double squares = 0;
  double empty = 0;
  std::int32_t longest = 0;
  for (std::int32_t row = 0; row < matrix.rows; ++row) {
    const std::int32_t length = matrix.length(row);
    squares += static_cast<double>(length) * length;
    empty += length == 0 ? 1 : 0;
    longest = std::max(longest, length);
  }
  const double mean = static_cast<double>(matrix.nnz()) / matrix.rows;
  return {{"unevenness", std::sqrt(std::max(squares / matrix.rows - mean * mean, 0.0)) / mean},
          {"longest", longest / mean},
          {"empty", empty / matrix.rows}};
}

/// Sums over the sampled entries.
struct Tally {
  double entries = 0;
  double on_diagonals = 0;
  double adjacent = 0;
  double lines = 0;
  double distance = 0;

  void add_slice(const CsrPattern& matrix, std::int32_t first, std::int32_t end) {
    Indices touched;
    for (std::int32_t row = first; row < end; ++row) {
      const auto above = row > 0 ? matrix.columns_of(row - 1) : matrix.columns.first(0);
      const double middle = static_cast<double>(row) * matrix.cols / matrix.rows;
      std::int32_t previous = -2;
      for (const std::int32_t column :
           matrix.columns_of(row).first(std::min(matrix.length(row), sampled_in_a_row))) {
        ++entries;
        on_diagonals += std::ranges::binary_search(above, column - 1) ? 1 : 0;
        adjacent += std::exchange(previous, column) == column - 1 ? 1 : 0;
        distance += std::log2(1 + std::abs(column - middle));
        touched.push_back(column / columns_in_a_line);
      }
    }
    std::ranges::sort(touched);
    lines += static_cast<double>(std::unique(touched.begin(), touched.end()) - touched.begin());
  }
};

}  // namespace

Json features_of(const CsrPattern& matrix) {
  if (matrix.nnz() == 0) {
    return Json::object();
  }
  const std::int64_t slices = ceil_div(std::int64_t{matrix.rows}, rows_in_a_sample);
  const std::int64_t samples = std::min<std::int64_t>(slices, sampled_slices);
  Tally tally;
  for (std::int64_t sample = 0; sample < samples; ++sample) {
    // The jitter keeps the samples from falling on one place of a structure that repeats.
    const std::int64_t slice =
        sample * slices / samples + sample * sample * 31 % (slices / samples);
    const std::int64_t first = slice * rows_in_a_sample;
    tally.add_slice(
        matrix, static_cast<std::int32_t>(first),
        static_cast<std::int32_t>(std::min<std::int64_t>(first + rows_in_a_sample, matrix.rows)));
  }
  const double entries = std::max(tally.entries, 1.0);
  Json features = features_of_lengths(matrix);
  features.update({{"on_diagonals", tally.on_diagonals / entries},
                   {"adjacent", tally.adjacent / entries},
                   {"scatter", tally.lines / entries},
                   {"distance", tally.distance / entries}});
  return features;
}

Json features_of(const Integers& dimensions, const Arrays& operands) {
  const Operands given{ElementType::none, dimensions, operands};
  try {
    return features_of(CsrPattern(LayoutInput(given, {})));
  } catch (const Refusal&) {
    return Json::object();
  }
}

}  // namespace clsweep
