// SPDX-License-Identifier: BSD-3-Clause
#include "runtime/layouts/packed_block.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <exception>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "runtime/layouts/radix_sort.hpp"
#include "runtime/layouts/search_backoff.hpp"
#include "support/arithmetic.hpp"
#include "support/parallel.hpp"
#include "support/uninitialized.hpp"

namespace clsweep {
namespace {

constexpr std::size_t most_patterns = 1 << 16;
constexpr std::int32_t tile_columns = 1 << 16;
constexpr std::uint8_t filled_lane = 0x80;

// Patches update y in memory, so each waits for the previous patch of its slice. Taking this many
// slices in turn hides the wait.
constexpr std::int32_t interleaved_slices = 8;

// A slice is given up once this many more of its entries were passed over than put in patches.
constexpr std::int32_t most_passed = 128;

// A dense row becomes a run, since its cells would be sorted side by side and wait for each other.
constexpr std::int64_t shortest_run = 32;
constexpr std::int64_t widest_mean_gap = 32;

using Pattern = std::array<std::uint8_t, PackedShape::most_lanes>;

struct PatternHash {
  std::size_t operator()(const Pattern& pattern) const {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2>>(pattern);
    return low * golden_ratio + high;
  }
};

struct Cell {
  std::int32_t row;  ///< The row within the block.
  std::int32_t column;
  std::int32_t position;
};

/// Walks the rows of a slice side by side, from left to right.
class SliceWalk {
 public:
  static constexpr std::int32_t finished = max_index;

  SliceWalk(const CsrPattern& matrix, std::int32_t first_row, std::int32_t lanes)
      : matrix_(&matrix), first_row_(first_row) {
    columns_.fill(finished);
    for (std::int32_t lane = 0; lane < lanes; ++lane) {
      positions_[lane] = matrix.starts[first_row + lane] - 1;
      take(lane);
    }
  }

  std::int32_t first_row() const { return first_row_; }
  std::int32_t column(std::size_t lane) const { return columns_[lane]; }

  /// How many of the slice's entries are in patches, and how many were passed over.
  std::int32_t in_patches = 0;
  std::int32_t passed = 0;

  std::int32_t leftmost_column() const {
    return std::accumulate(
        columns_.begin(), columns_.end(), finished,
        [](std::int32_t one, std::int32_t other) { return std::min(one, other); });
  }

  /// Returns a bit for each lane whose next entry lies before `end_column`.
  unsigned lanes_before(std::int32_t end_column) const {
    static constexpr auto bits = [] {
      std::array<unsigned, PackedShape::most_lanes> all{};
      std::ranges::generate(all, [lane = 0]() mutable { return 1U << lane++; });
      return all;
    }();
    unsigned lanes = 0;
    for (std::size_t lane = 0; lane < columns_.size(); ++lane) {
      lanes |= bits[lane] & -static_cast<unsigned>(columns_[lane] < end_column);
    }
    return lanes;
  }

  /// Returns the position of the lane's entry, and moves on to its next.
  std::int32_t take(std::int32_t lane) {
    const std::int32_t next = ++positions_[lane];
    // Where a row ends cannot be predicted, so no branch asks.
    const std::int32_t ended = next < matrix_->starts[first_row_ + lane + 1] ? 0 : finished;
    columns_[lane] =
        matrix_->columns[std::min<std::size_t>(next, matrix_->columns.size() - 1)] | ended;
    return next - 1;
  }

 private:
  const CsrPattern* matrix_;
  std::int32_t first_row_;
  std::array<std::int32_t, PackedShape::most_lanes> positions_{};
  std::array<std::int32_t, PackedShape::most_lanes> columns_{};
};

class BlockPacker {
 public:
  BlockPacker(const CsrPattern& matrix, const PackedShape& shape, std::int32_t first_row,
              std::int32_t end_row, std::int32_t* positions)
      : matrix_(matrix),
        shape_(shape),
        first_row_(first_row),
        end_row_(end_row),
        positions_(positions),
        in_patch_(matrix.starts[end_row] - matrix.starts[first_row]) {}

  PackedBlock pack() {
    const std::int32_t* const first_position = positions_;
    // A patch reads whole vectors of x and y, so it must lie inside both.
    if (matrix_.cols >= 2 * shape_.lanes && !in_patch_.empty()) {
      if (const std::exception_ptr failure = find_patches_in_wide_vectors()) {
        std::rethrow_exception(failure);
      }
    }
    const std::size_t left = in_patch_.size() - (positions_ - first_position);
    const auto cells = uninitialized<Cell>(2 * left + 1);
    Indices run_positions;
    const std::size_t count = left > 0 ? collect_rest(cells.get(), run_positions) : 0;
    add_tiles({cells.get(), count}, {cells.get() + count, count});
    std::ranges::copy(run_positions, positions_);
    return std::move(block_);
  }

 private:
  /// GCC may end the program if an exception leaves a function that it has cloned.
  CLSWEEP_FOR_WIDE_VECTORS [[gnu::flatten]] std::exception_ptr find_patches_in_wide_vectors() {
    try {
      find_patches();
      return nullptr;
    } catch (...) {
      return std::current_exception();
    }
  }

  void find_patches() {
    SearchBackoff backoff;
    std::vector<SliceWalk> walks;
    std::int32_t row = first_row_;
    do {
      for (; walks.size() < interleaved_slices && end_row_ - row >= shape_.lanes;
           row += shape_.lanes) {
        if (!backoff.passes_over_next()) {
          walks.emplace_back(matrix_, row, shape_.lanes);
        }
      }
      for (auto walk = walks.begin(); walk != walks.end();) {
        if (add_next_patch(*walk)) {
          ++walk;
        } else {
          const std::int32_t top = walk->first_row();
          backoff.record(walk->in_patches,
                         matrix_.starts[top + shape_.lanes] - matrix_.starts[top]);
          walk = walks.erase(walk);
        }
      }
    } while (!walks.empty() || end_row_ - row >= shape_.lanes);
  }

  /// Skips leftmost entries until enough lanes have entries close together, and adds that patch.
  bool add_next_patch(SliceWalk& walk) {
    const std::int32_t width = 2 * shape_.lanes;
    while (std::popcount(walk.lanes_before(SliceWalk::finished)) >= shape_.least_lanes &&
           pattern_numbers_.size() < most_patterns && walk.passed < walk.in_patches + most_passed) {
      const std::int32_t leftmost = walk.leftmost_column();
      const std::int32_t first_column = std::min(leftmost, matrix_.cols - width);
      const unsigned lanes = walk.lanes_before(first_column + width);
      if (std::popcount(lanes) >= shape_.least_lanes) {
        add_patch(walk, first_column, lanes);
        return true;
      }
      walk.take(std::countr_zero(walk.lanes_before(leftmost + 1)));
      ++walk.passed;
    }
    return false;
  }

  void add_patch(SliceWalk& walk, std::int32_t first_column, unsigned lanes) {
    Pattern pattern{};
    for (std::size_t lane = 0; lane < pattern.size(); ++lane) {
      const std::int32_t offset = walk.column(lane) - first_column;
      pattern[lane] = offset < 2 * shape_.lanes ? filled_lane | offset : 0;
    }
    walk.in_patches += std::popcount(lanes);
    // Members are copied, since the compiler must assume that storing a byte changes them.
    std::uint8_t* const in_patch = in_patch_.data();
    const std::int32_t first_entry = matrix_.starts[first_row_];
    std::int32_t* const positions = std::exchange(positions_, positions_ + std::popcount(lanes));
    for (std::int32_t* position = positions; lanes != 0; lanes &= lanes - 1) {
      *position++ = walk.take(std::countr_zero(lanes));
    }
    for (const std::int32_t position : std::span(positions, positions_)) {
      in_patch[position - first_entry] = 1;
    }
    const auto [known, is_new] = pattern_numbers_.try_emplace(pattern, pattern_numbers_.size());
    if (is_new) {
      block_.patterns.insert(block_.patterns.end(), pattern.begin(),
                             pattern.begin() + shape_.lanes);
    }
    block_.patches.push_back(first_column);
    block_.patches.push_back(known->second << 16 | (walk.first_row() - first_row_));
  }

  /// Encodes the entries outside patches as runs or as `cells`, and returns the number of cells.
  std::size_t collect_rest(Cell* cells, Indices& run_positions) {
    const std::uint8_t* in_patch = in_patch_.data();
    Cell* next = cells;
    for (std::int32_t row = first_row_; row < end_row_; ++row) {
      Cell* const first = next;
      for (std::int32_t entry = matrix_.starts[row], end = matrix_.starts[row + 1]; entry < end;
           ++entry) {
        *next = {row - first_row_, matrix_.columns[entry], entry};
        next += 1 - *in_patch++;
      }
      const std::span<const Cell> rest(first, next);
      if (std::ssize(rest) >= shortest_run &&
          rest.back().column - rest.front().column <= widest_mean_gap * std::ssize(rest)) {
        block_.runs.push_back({row, static_cast<std::int32_t>(rest.size())});
        std::ranges::transform(rest, std::back_inserter(block_.run_columns), &Cell::column);
        std::ranges::transform(rest, std::back_inserter(run_positions), &Cell::position);
        next = first;
      }
    }
    return next - cells;
  }

  void add_tiles(std::span<Cell> cells, std::span<Cell> spare) {
    std::int32_t least = max_index;
    std::int32_t most = 0;
    for (const Cell& cell : cells) {
      least = std::min(least, cell.column);
      most = std::max(most, cell.column);
    }
    cells = radix_sort<&Cell::column>(cells, spare, least, most);
    block_.cells.resize(cells.size());
    std::uint32_t* word = block_.cells.data();
    while (!cells.empty()) {
      const std::int32_t base = cells.front().column;
      const std::span tile(cells.begin(),
                           std::ranges::partition_point(cells, [=](const Cell& cell) {
                             return cell.column - base < tile_columns;
                           }));
      block_.tiles.push_back({base, static_cast<std::int32_t>(tile.size())});
      for (const Cell& cell : tile) {
        *word++ = static_cast<std::uint32_t>(cell.column - base) << 16 | cell.row;
        *positions_++ = cell.position;
      }
      cells = cells.subspan(tile.size());
    }
  }

  const CsrPattern& matrix_;
  PackedShape shape_;
  std::int32_t first_row_;
  std::int32_t end_row_;
  std::int32_t* positions_;
  std::vector<std::uint8_t> in_patch_;
  std::unordered_map<Pattern, std::uint32_t, PatternHash> pattern_numbers_;
  PackedBlock block_;
};

}  // namespace

PackedBlock pack_block(const CsrPattern& matrix, const PackedShape& shape, std::int32_t first_row,
                       std::int32_t end_row, std::int32_t* positions) {
  return BlockPacker(matrix, shape, first_row, end_row, positions).pack();
}

}  // namespace clsweep
