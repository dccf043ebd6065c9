// SPDX-License-Identifier: BSD-3-Clause
#include "runtime/layouts/stream_schedule.hpp"

#include <algorithm>
#include <deque>
#include <queue>
#include <utility>

#include "support/arithmetic.hpp"

namespace clsweep {
namespace {

/// More steps than any tile takes.
constexpr std::int64_t unlimited_steps = std::int64_t{1} << 60;

/// Predicts the steps of in_steps(): one for each entry, unless the longest runs need more.
std::int64_t steps_for(std::span<const SlotRun> runs, std::int64_t latency) {
  std::int64_t entries = 0;
  std::int32_t longest = 0;
  for (const SlotRun& run : runs) {
    entries += run.count;
    longest = std::max(longest, run.count);
  }
  return std::max(entries,
                  (longest - 1) * latency + std::ranges::count(runs, longest, &SlotRun::count));
}

}  // namespace

std::vector<TimedEntry> in_steps(std::vector<SlotRun> runs, std::int32_t latency) {
  const auto is_shorter = [](const SlotRun& one, const SlotRun& other) {
    return std::pair(one.count, other.slot) < std::pair(other.count, one.slot);
  };
  std::priority_queue ready(is_shorter, std::move(runs));
  std::deque<std::pair<std::int64_t, SlotRun>> waiting;  // Each run, after its earliest step.
  std::vector<TimedEntry> timed;
  for (std::int64_t step = 0; !ready.empty() || !waiting.empty(); ++step) {
    if (!waiting.empty() && (ready.empty() || waiting.front().first <= step)) {
      step = std::max(step, waiting.front().first);
      ready.push(waiting.front().second);
      waiting.pop_front();
    }
    const SlotRun run = ready.top();
    ready.pop();
    timed.push_back({step, run.slot, run.first});
    if (run.count > 1) {
      waiting.emplace_back(step + latency, SlotRun{run.slot, run.first + 1, run.count - 1});
    }
  }
  return timed;
}

std::vector<std::vector<SlotRun>> LaneBalancer::deal(std::span<const RowPiece> pieces) {
  Homes homes(shape_.lanes);
  std::int64_t entries = 0;
  for (const RowPiece& piece : pieces) {
    homes[piece.row % shape_.lanes].push_back(piece);
    entries += piece.count;
  }
  // Short pieces stay in their own lane, so that few spare sums take the surplus.
  for (std::vector<RowPiece>& home : homes) {
    std::ranges::stable_sort(home, {}, &RowPiece::count);
  }

  Deal best = deal_within(homes, unlimited_steps).value_or(Deal());
  double fewest = cycles_of(best);
  for (std::int64_t steps = ceil_div(entries, shape_.lanes); static_cast<double>(steps) < fewest;
       steps += 1 + steps / 50) {
    // Each spare sum is an entry of the merge, which ends only if the entries get fewer.
    if (std::optional<Deal> other = deal_within(homes, steps);
        other && 2 * std::ssize(other->spares) <= entries && cycles_of(*other) < fewest) {
      best = std::move(*other);
      fewest = cycles_of(best);
    }
  }
  depths_ = std::move(best.depths);
  spares_.insert(spares_.end(), best.spares.begin(), best.spares.end());
  return std::move(best.runs);
}

/// Deals the pieces within `steps`, or returns nothing if the spare sums do not suffice.
std::optional<LaneBalancer::Deal> LaneBalancer::deal_within(const Homes& homes,
                                                            std::int64_t steps) const {
  const std::int64_t longest_run = std::max<std::int64_t>(steps / shape_.latency, 1);
  Deal deal{std::vector<std::vector<SlotRun>>(shape_.lanes), depths_, {}};
  std::vector<std::int64_t> rooms(shape_.lanes, steps);
  const auto take = [&](RowPiece& piece, std::int32_t lane, std::int32_t slot) {
    const auto count =
        static_cast<std::int32_t>(std::min<std::int64_t>({piece.count, longest_run, rooms[lane]}));
    deal.runs[lane].push_back({slot, piece.first, count});
    piece = {piece.row, piece.first + count, piece.count - count};
    rooms[lane] -= count;
  };

  std::vector<RowPiece> surplus;
  // The lanes with room and a free spare slot, ordered by their number of free slots.
  std::priority_queue<std::pair<std::int32_t, std::int32_t>> helpers;
  const auto offer = [&](std::int32_t lane) {
    if (rooms[lane] > 0 && deal.depths[lane] < shape_.spare_slots) {
      helpers.emplace(shape_.spare_slots - deal.depths[lane], lane);
    }
  };
  for (std::int32_t lane = 0; lane < shape_.lanes; ++lane) {
    for (RowPiece piece : homes[lane]) {
      if (rooms[lane] > 0) {
        take(piece, lane, piece.row / shape_.lanes);
      }
      if (piece.count > 0) {
        surplus.push_back(piece);
      }
    }
    offer(lane);
  }
  for (RowPiece& piece : surplus) {
    while (piece.count > 0) {
      if (helpers.empty()) {
        return std::nullopt;
      }
      const std::int32_t lane = helpers.top().second;
      helpers.pop();
      const std::int32_t spare = deal.depths[lane]++;
      deal.spares.push_back({piece.row, spare * shape_.lanes + lane});
      take(piece, lane, shape_.row_slots + spare);
      offer(lane);
    }
  }
  return deal;
}

/// Adds a deal's steps to an estimate of what its spare sums cost in the next merge.
double LaneBalancer::cycles_of(const Deal& deal) const {
  std::int64_t steps = 0;
  for (const std::vector<SlotRun>& runs : deal.runs) {
    steps = std::max(steps, steps_for(runs, shape_.latency));
  }
  const double lanes = shape_.lanes;
  const double reading_out = (std::ranges::max(deal.depths) - depth()) * lanes / shape_.read_out;
  const double merging = 2 * static_cast<double>(deal.spares.size()) / lanes;
  const bool starts_a_merge = spares_.empty() && !deal.spares.empty();
  return static_cast<double>(steps) + reading_out + merging + (starts_a_merge ? shape_.latency : 0);
}

std::int32_t LaneBalancer::depth() const {
  return std::ranges::max(depths_);
}

std::vector<SpareSum> LaneBalancer::take_spares() {
  std::ranges::fill(depths_, 0);
  std::ranges::stable_sort(spares_, {}, &SpareSum::row);
  return std::exchange(spares_, {});
}

}  // namespace clsweep
