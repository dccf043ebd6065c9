// SPDX-License-Identifier: BSD-3-Clause
#include "model/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace clsweep {
namespace {

/// The largest k for which the k-th smallest of `count` samples exceeds the median with a chance
/// of at most 2.5%. The number of samples below the median is binomial.
std::size_t interval_rank(std::size_t count) {
  double log_chance = -static_cast<double>(count) * std::log(2.0);
  double tail = 0;
  for (std::size_t below = 0;; ++below) {
    tail += std::exp(log_chance);
    if (tail > 0.025) {
      return below;
    }
    log_chance += std::log(static_cast<double>(count - below) / static_cast<double>(below + 1));
  }
}

}  // namespace

SampleSummary summarize(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  const std::size_t count = samples.size();
  SampleSummary summary{(samples[(count - 1) / 2] + samples[count / 2]) / 2, samples.front(), {}};
  if (const std::size_t rank = interval_rank(count); rank > 0) {
    summary.interval = Interval{samples[rank - 1], samples[count - rank]};
  }
  return summary;
}

}  // namespace clsweep
