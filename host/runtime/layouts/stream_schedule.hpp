// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

// Decides in which step and lane of an FPGA's pipeline each entry of a tile is added.
//
// A row's sum is in the memory of one lane, which takes one entry in each step and must not touch
// that sum again while its adder is busy with it. So long rows and crowded lanes would leave the
// other lanes idle. Their extra entries are summed in the idle lanes, and merged later.

namespace clsweep {

struct LaneShape {
  std::int32_t lanes;
  std::int32_t latency;      ///< The fewest steps from one addition to a sum to the next.
  std::int32_t row_slots;    ///< A lane's row sums. Row r is in lane r % lanes, slot r / lanes.
  std::int32_t spare_slots;  ///< A lane's spare sums, which follow its row sums.
  std::int32_t read_out;     ///< The sums that can leave the lanes in a cycle.
};

/// Entries of one row, whose numbers are consecutive.
struct RowPiece {
  std::int32_t row;
  std::int32_t first;
  std::int32_t count;
};

/// Consecutive entries that are added to one sum.
struct SlotRun {
  std::int32_t slot;
  std::int32_t first;
  std::int32_t count;
};

struct TimedEntry {
  std::int64_t step;
  std::int32_t slot;
  std::int32_t entry;
};

/// Schedules the entries of one lane in the fewest steps that the latency allows.
std::vector<TimedEntry> in_steps(std::vector<SlotRun> runs, std::int32_t latency);

/// A spare sum that holds a part of a row. Its number is its spare slot times the lanes, plus its
/// lane.
struct SpareSum {
  std::int32_t row;
  std::int32_t number;
};

class LaneBalancer {
 public:
  explicit LaneBalancer(const LaneShape& shape) : shape_(shape), depths_(shape.lanes) {}

  /// Deals the pieces to the lanes for the fewest cycles, including the cycles of a later merge.
  std::vector<std::vector<SlotRun>> deal(std::span<const RowPiece> pieces);

  /// The most spare slots that a lane has in use.
  std::int32_t depth() const;

  /// Frees the spare sums that are in use, and returns them in the order of their rows.
  std::vector<SpareSum> take_spares();

 private:
  struct Deal {
    std::vector<std::vector<SlotRun>> runs;
    std::vector<std::int32_t> depths;
    std::vector<SpareSum> spares;
  };
  using Homes = std::vector<std::vector<RowPiece>>;

  std::optional<Deal> deal_within(const Homes& homes, std::int64_t steps) const;
  double cycles_of(const Deal& deal) const;

  LaneShape shape_;
  std::vector<std::int32_t> depths_;
  std::vector<SpareSum> spares_;
};

}  // namespace clsweep
