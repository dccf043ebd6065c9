// SPDX-License-Identifier: BSD-3-Clause
#include "model/ties.hpp"

#include <algorithm>
#include <cmath>

namespace clsweep {
namespace {

constexpr double shortest_ms = 1e-9;  // An empty launch takes no time at all.

SampleSummary ratio_of(const std::vector<double>& own, const std::vector<double>& base) {
  std::vector<double> ratios;
  for (std::size_t round = 0; round < std::min(own.size(), base.size()); ++round) {
    ratios.push_back(std::max(own[round], shortest_ms) / std::max(base[round], shortest_ms));
  }
  return summarize(ratios);
}

/// Finds the design with the least time relative to each round's geometric mean.
std::size_t leader_of(const RoundTimes& times) {
  const std::size_t rounds = std::ranges::max(times, {}, &std::vector<double>::size).size();
  std::vector<std::size_t> running;
  for (std::size_t design = 0; design < times.size(); ++design) {
    if (times[design].size() == rounds) {
      running.push_back(design);
    }
  }
  std::vector<double> typical(rounds, 1);
  for (std::size_t round = 0; round < rounds; ++round) {
    for (const std::size_t design : running) {
      typical[round] *= std::pow(std::max(times[design][round], shortest_ms),
                                 1 / static_cast<double>(running.size()));
    }
  }
  return std::ranges::min(
      running, {}, [&](std::size_t design) { return ratio_of(times[design], typical).median; });
}

}  // namespace

double tie_margin_from(const std::vector<double>& control_ms) {
  if (control_ms.size() < 2) {
    return widest_tie_margin;
  }
  // Two designs are compared, and each may be off by the whole spread.
  const auto [fastest, slowest] = std::ranges::minmax(control_ms);
  return std::clamp(2 * (slowest - fastest) / std::max(fastest, shortest_ms), narrowest_tie_margin,
                    widest_tie_margin);
}

std::vector<Placing> place(const RoundTimes& times, double tie_margin) {
  const std::vector<double>& leader = times[leader_of(times)];
  std::vector<Placing> placings;
  for (const std::vector<double>& own : times) {
    Placing placing{ratio_of(own, leader)};
    if (&own != &leader) {
      // No design may pass the leader, even where the two orderings disagree by a hair.
      placing.ratio.median = std::max(placing.ratio.median, std::nextafter(1.0, 2.0));
    }
    if (const std::optional<Interval>& interval = placing.ratio.interval) {
      // Noise alone must not make a tie: the best estimate has to be near as well.
      placing.tied = interval->low <= 1 + tie_margin && placing.ratio.median <= 1 + 2 * tie_margin;
      placing.wide_open = interval->low <= 1 + tie_margin && interval->high >= 1 + 3 * tie_margin;
      placing.settled =
          placing.tied ? interval->high <= 1 + 2 * tie_margin : interval->low > 1 + 2 * tie_margin;
    }
    placings.push_back(placing);
  }
  return placings;
}

}  // namespace clsweep
