// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <vector>

#include "model/statistics.hpp"

namespace clsweep {

/// A design counts as tied with the winner unless it is shown to be slower by more than a margin. A
/// CPU always gets the widest margin. There, the placement of buffers moves a design's time by some
/// percent from process to process, which no measurement within one process shows.
inline constexpr double widest_tie_margin = 0.05;
inline constexpr double narrowest_tie_margin = 0.01;

/// Derives a GPU's margin from the times of one design in several sets of buffers.
double tie_margin_from(const std::vector<double>& control_ms);

/// Each design's time in each round. A design that has dropped out has fewer rounds.
using RoundTimes = std::vector<std::vector<double>>;

struct Placing {
  /// The design's time over the winner's, round by round, which cancels noise that hits both.
  SampleSummary ratio;
  bool tied = true;
  bool settled = false;    ///< Whether more rounds are unlikely to change `tied`.
  bool wide_open = false;  ///< Whether both a tie and a clear loss are still possible.
};

/// Compares each design with the winner, which is the fastest design that ran all rounds. Every
/// design must have run at least one round.
std::vector<Placing> place(const RoundTimes& times, double tie_margin = widest_tie_margin);

}  // namespace clsweep
