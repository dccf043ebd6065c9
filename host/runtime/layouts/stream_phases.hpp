// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "runtime/layouts/stream_schedule.hpp"

// Overlaps the tiles of a stream: while the lanes multiply one tile, the next tile's x arrives, and
// the sums of the last panel leave from a second bank.

namespace clsweep {

/// A tile needs a part of x or the spare sums, takes its steps, and may finish a panel's rows.
struct StreamTile {
  std::int32_t first_col = 0;
  std::int32_t cols = 0;
  std::int32_t spares = 0;
  std::int32_t steps = 0;
  std::int32_t first_row = 0;
  std::int32_t rows = 0;
};

/// One pipelined loop of the kernel, as kernels/layouts.md describes it.
struct Phase {
  std::int32_t steps = 0;
  std::int32_t bank = 0;
  std::int32_t first_col = 0;
  std::int32_t cols = 0;
  std::int32_t first_sum = 0;
  std::int32_t sums = 0;
  std::int32_t first_row = 0;
  std::int32_t are_spares = 0;
};

struct Circuit {
  LaneShape lanes;
  std::int32_t words;   ///< A step takes a cycle for each word at a port.
  std::int32_t vector;  ///< The elements of x that arrive in a cycle.
  std::int32_t x_size;
  std::int32_t slots;
};

struct PhasePlan {
  std::vector<Phase> phases;
  std::int64_t cycles = 0;
};

PhasePlan plan_phases(std::span<const StreamTile> tiles, const Circuit& circuit);

}  // namespace clsweep
