// SPDX-License-Identifier: BSD-3-Clause
#include "runtime/layouts/stream_phases.hpp"

#include <algorithm>

#include "support/arithmetic.hpp"

namespace clsweep {
namespace {

/// A pipeline empties after each phase. Its depth is assumed to be this many times the latency of a
/// sum, which leaves as much again for reading x and multiplying.
constexpr std::int64_t depth_in_latencies = 2;

/// A run of x, counted in whole vectors.
struct VectorRun {
  std::int32_t first = 0;
  std::int32_t end = 0;
};

class PhasePlanner {
 public:
  explicit PhasePlanner(const Circuit& circuit)
      : circuit_(circuit), held_(circuit.x_size / circuit.vector, nothing) {}

  void add(const StreamTile& tile) {
    if (tile.spares > 0) {
      move_spares(tile.spares);
    } else {
      load(tile);
    }
    phases_.push_back({.steps = tile.steps, .bank = bank_});
    if (tile.rows > 0) {
      drain_last_panel();
      finished_ = tile;
      first_free_phase_ = phases_.size();
      bank_ = 1 - bank_;
    }
  }

  PhasePlan finish() {
    if (finished_.rows > 0) {
      phases_.push_back({.bank = bank_});
      drain_last_panel();
    }
    std::int64_t cycles = circuit_.slots;
    for (const Phase& phase : phases_) {
      cycles += length_of(phase) + depth_in_latencies * circuit_.lanes.latency;
    }
    return {phases_, cycles};
  }

 private:
  static constexpr std::int32_t nothing = -1;

  std::int32_t& held_at(std::int32_t vector) { return held_[vector % held_.size()]; }

  /// The ends of x and y move one element at a time.
  std::int64_t length_of(const Phase& phase) const {
    const auto moving = [](std::int64_t count, std::int64_t width) {
      return count / width + count % width;
    };
    return std::max({std::int64_t{phase.steps} * circuit_.words,
                     moving(phase.cols, circuit_.vector),
                     moving(phase.sums, circuit_.lanes.read_out)});
  }

  /// Loads what the chip lacks beside the last tile's steps, as far as that tile leaves room.
  void load(const StreamTile& tile) {
    const std::int32_t end_col = tile.first_col + tile.cols;
    const VectorRun needed{tile.first_col / circuit_.vector, ceil_div(end_col, circuit_.vector)};
    auto [first, end] = needed;
    while (first < end && held_at(first) == first) {
      ++first;
    }
    while (first < end && held_at(end - 1) == end - 1) {
      --end;
    }
    const auto room = static_cast<std::int32_t>(held_.size());
    const auto is_in_use = [&](std::int32_t vector) {
      return ((vector - in_use_.first) % room + room) % room < in_use_.end - in_use_.first;
    };
    // The part that is in use lies at the start of the run, at its end, or within it.
    VectorRun early{first, first};
    while (early.end < end && !phases_.empty() && !is_in_use(early.end)) {
      ++early.end;
    }
    VectorRun late{early.end, end};
    if (early.end == first) {
      early = {end, end};
      while (early.first > first && !phases_.empty() && !is_in_use(early.first - 1)) {
        --early.first;
      }
      late.end = early.first;
    }
    if (early.first < early.end) {
      load(early, end_col, phases_.back());
    }
    if (late.first < late.end) {
      load(late, end_col, phases_.emplace_back(Phase{.bank = bank_}));
    }
    in_use_ = needed;
  }

  void load(VectorRun run, std::int32_t end_col, Phase& phase) {
    phase.first_col = run.first * circuit_.vector;
    phase.cols = static_cast<std::int32_t>(
                     std::min<std::int64_t>(std::int64_t{run.end} * circuit_.vector, end_col)) -
                 phase.first_col;
    for (std::int32_t vector = run.first; vector < run.end; ++vector) {
      held_at(vector) = vector;
    }
  }

  /// A merge takes the spare sums for its x. They leave the bank in use, so nothing else can move.
  void move_spares(std::int32_t count) {
    phases_.push_back({.bank = 1 - bank_,
                       .first_sum = circuit_.lanes.row_slots * circuit_.lanes.lanes,
                       .sums = count,
                       .are_spares = 1});
    in_use_ = {0, ceil_div(count, circuit_.vector)};
    std::fill_n(held_.begin(), in_use_.end, nothing);
  }

  /// Spreads the finished panel's sums over the phases since, and gives the last one the rest.
  void drain_last_panel() {
    std::int32_t done = 0;
    for (std::size_t at = first_free_phase_; at < phases_.size() && done < finished_.rows; ++at) {
      if (Phase& phase = phases_[at]; phase.are_spares == 0) {
        const std::int64_t fitting = length_of(phase) * circuit_.lanes.read_out;
        const std::int32_t left = finished_.rows - done;
        phase.first_sum = done;
        phase.first_row = finished_.first_row + done;
        phase.sums =
            at + 1 == phases_.size() || fitting > left ? left : static_cast<std::int32_t>(fitting);
        done += phase.sums;
      }
    }
  }

  Circuit circuit_;
  std::vector<std::int32_t> held_;  ///< The vector of x that lies at each place on the chip.
  VectorRun in_use_;                ///< The last phase's steps read these vectors.
  std::vector<Phase> phases_;
  std::int32_t bank_ = 0;
  StreamTile finished_;  ///< The last tile of the panel whose sums are in the other bank.
  std::size_t first_free_phase_ = 0;
};

}  // namespace

PhasePlan plan_phases(std::span<const StreamTile> tiles, const Circuit& circuit) {
  PhasePlanner planner(circuit);
  for (const StreamTile& tile : tiles) {
    planner.add(tile);
  }
  return planner.finish();
}

}  // namespace clsweep
