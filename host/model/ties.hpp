// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <vector>

#include "model/statistics.hpp"

namespace clsweep {

/// A design counts as tied with the winner unless it is shown to be slower by more than a margin.
/// On a CPU it is always the widest: where its buffers happen to lie moves one design by some
/// percent from process to process, which no measurement within one process shows.
inline constexpr double widest_tie_margin = 0.05;
inline constexpr double narrowest_tie_margin = 0.01;

/// The margin on a GPU, from the times of one design in several sets of buffers.
double tie_margin_from(const std::vector<double>& control_ms);

/// For each design, its time in each round. One that has dropped out has fewer rounds.
using RoundTimes = std::vector<std::vector<double>>;

struct Placing {
  /// Of its time over the winner's, round by round, which cancels what the machine did to both.
  SampleSummary ratio;
  bool tied = true;
  bool settled = false;    ///< Whether more rounds are unlikely to change `tied`.
  bool wide_open = false;  ///< Whether it could still be tied, or far behind.
};

/// Needs a round of every design. The winner is the one that ran all rounds with the least ratio.
std::vector<Placing> place(const RoundTimes& times, double tie_margin = widest_tie_margin);

}  // namespace clsweep
