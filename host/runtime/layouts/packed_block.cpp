// SPDX-License-Identifier: BSD-3-Clause
#include "runtime/layouts/packed_block.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <string_view>
#include <unordered_map>

#include "support/arithmetic.hpp"

namespace clsweep {
namespace {

constexpr std::size_t most_patterns = 1 << 16;
constexpr std::int32_t tile_columns = 1 << 16;
constexpr std::uint8_t filled_lane = 0x80;

// Patches update y in memory, and one must wait for the last on the same slice. Taking this many
// slices in turn hides the wait.
constexpr std::int32_t interleaved_slices = 8;

// Cells are sorted by column, so those of a dense row would follow, and wait for, one another.
constexpr std::int64_t shortest_run = 32;
constexpr std::int64_t widest_mean_gap = 32;

using Pattern = std::array<std::uint8_t, PackedShape::most_lanes>;

struct PatternHash {
  std::size_t operator()(const Pattern& pattern) const {
    return std::hash<std::string_view>()(
        {reinterpret_cast<const char*>(pattern.data()), pattern.size()});
  }
};

struct Cell {
  std::int32_t row;  ///< Within the block.
  std::int32_t column;
  std::int32_t position;
};

/// By radix, which takes a fifth of std::sort's time here.
void sort_by_column(std::vector<Cell>& cells, std::int32_t cols) {
  constexpr int digit_bits = 11;
  std::vector<Cell> sorted(cells.size());
  for (int shift = 0; shift < 31 && (cols >> shift) > 0; shift += digit_bits) {
    const auto digit = [=](const Cell& cell) { return (cell.column >> shift) % (1 << digit_bits); };
    std::array<std::int32_t, 1 << digit_bits> places{};
    for (const Cell& cell : cells) {
      ++places[digit(cell)];
    }
    std::exclusive_scan(places.begin(), places.end(), places.begin(), 0);
    for (const Cell& cell : cells) {
      sorted[places[digit(cell)]++] = cell;
    }
    cells.swap(sorted);
  }
}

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
  std::int32_t column(std::int32_t lane) const { return columns_[lane]; }

  std::int32_t leftmost_column() const {
    return std::accumulate(
        columns_.begin(), columns_.end(), finished,
        [](std::int32_t one, std::int32_t other) { return std::min(one, other); });
  }

  std::int32_t lanes_before(std::int32_t end_column) const {
    return std::accumulate(columns_.begin(), columns_.end(), 0,
                           [=](std::int32_t count, std::int32_t column) {
                             return count + (column < end_column ? 1 : 0);
                           });
  }

  std::int32_t lane_at(std::int32_t column) const {
    return static_cast<std::int32_t>(std::find(columns_.begin(), columns_.end(), column) -
                                     columns_.begin());
  }

  /// Returns the position of the lane's entry, and moves on to its next.
  std::int32_t take(std::int32_t lane) {
    const std::int32_t next = ++positions_[lane];
    columns_[lane] =
        next < matrix_->starts[first_row_ + lane + 1] ? matrix_->columns[next] : finished;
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
              std::int32_t end_row)
      : matrix_(matrix),
        shape_(shape),
        first_row_(first_row),
        end_row_(end_row),
        in_patch_(matrix.starts[end_row] - matrix.starts[first_row]) {}

  PackedBlock pack() {
    block_.positions.reserve(in_patch_.size());
    // A patch reads whole vectors of x and y, so it must lie inside both.
    if (matrix_.cols >= 2 * shape_.lanes) {
      find_patches();
    }
    std::vector<Cell> cells;
    std::vector<std::int32_t> run_positions;
    for (std::int32_t row = first_row_; row < end_row_; ++row) {
      collect_rest(row, cells, run_positions);
    }
    add_tiles(cells);
    block_.positions.insert(block_.positions.end(), run_positions.begin(), run_positions.end());
    return std::move(block_);
  }

 private:
  void find_patches() {
    std::vector<SliceWalk> walks;
    std::int32_t row = first_row_;
    do {
      for (; walks.size() < interleaved_slices && end_row_ - row >= shape_.lanes;
           row += shape_.lanes) {
        walks.emplace_back(matrix_, row, shape_.lanes);
      }
      for (auto walk = walks.begin(); walk != walks.end();) {
        walk = add_next_patch(*walk) ? walk + 1 : walks.erase(walk);
      }
    } while (!walks.empty() || end_row_ - row >= shape_.lanes);
  }

  /// Passes over leftmost entries until enough lanes have theirs close together.
  bool add_next_patch(SliceWalk& walk) {
    const std::int32_t width = 2 * shape_.lanes;
    while (walk.lanes_before(SliceWalk::finished) >= shape_.least_lanes &&
           pattern_numbers_.size() < most_patterns) {
      const std::int32_t leftmost = walk.leftmost_column();
      const std::int32_t first_column = std::min(leftmost, matrix_.cols - width);
      if (walk.lanes_before(first_column + width) >= shape_.least_lanes) {
        add_patch(walk, first_column);
        return true;
      }
      walk.take(walk.lane_at(leftmost));
    }
    return false;
  }

  void add_patch(SliceWalk& walk, std::int32_t first_column) {
    Pattern pattern{};
    for (std::int32_t lane = 0; lane < shape_.lanes; ++lane) {
      if (const std::int32_t offset = walk.column(lane) - first_column; offset < 2 * shape_.lanes) {
        pattern[lane] = filled_lane | offset;
        block_.positions.push_back(walk.take(lane));
        in_patch_[block_.positions.back() - matrix_.starts[first_row_]] = 1;
      }
    }
    const auto [known, is_new] = pattern_numbers_.try_emplace(pattern, pattern_numbers_.size());
    if (is_new) {
      block_.patterns.insert(block_.patterns.end(), pattern.begin(),
                             pattern.begin() + shape_.lanes);
    }
    block_.patches.push_back(first_column);
    block_.patches.push_back(known->second << 16 | (walk.first_row() - first_row_));
  }

  void collect_rest(std::int32_t row, std::vector<Cell>& cells,
                    std::vector<std::int32_t>& run_positions) {
    const std::size_t first = cells.size();
    for (std::int32_t entry = matrix_.starts[row]; entry < matrix_.starts[row + 1]; ++entry) {
      if (in_patch_[entry - matrix_.starts[first_row_]] == 0) {
        cells.push_back({row - first_row_, matrix_.columns[entry], entry});
      }
    }
    const std::span<const Cell> rest(cells.data() + first, cells.size() - first);
    if (std::ssize(rest) >= shortest_run &&
        rest.back().column - rest.front().column <= widest_mean_gap * std::ssize(rest)) {
      block_.runs.push_back({row, static_cast<std::int32_t>(rest.size())});
      for (const Cell& cell : rest) {
        block_.run_columns.push_back(cell.column);
        run_positions.push_back(cell.position);
      }
      cells.resize(first);
    }
  }

  void add_tiles(std::vector<Cell>& cells) {
    sort_by_column(cells, matrix_.cols);
    block_.cells.reserve(cells.size());
    for (const Cell& cell : cells) {
      if (block_.tiles.empty() || cell.column - block_.tiles.back().base >= tile_columns) {
        block_.tiles.push_back({cell.column, 0});
      }
      Stretch& tile = block_.tiles.back();
      ++tile.length;
      block_.cells.push_back(static_cast<std::uint32_t>(cell.column - tile.base) << 16 | cell.row);
      block_.positions.push_back(cell.position);
    }
  }

  const CsrPattern& matrix_;
  PackedShape shape_;
  std::int32_t first_row_;
  std::int32_t end_row_;
  std::vector<std::uint8_t> in_patch_;
  std::unordered_map<Pattern, std::uint32_t, PatternHash> pattern_numbers_;
  PackedBlock block_;
};

}  // namespace

PackedBlock pack_block(const CsrPattern& matrix, const PackedShape& shape, std::int32_t first_row,
                       std::int32_t end_row) {
  return BlockPacker(matrix, shape, first_row, end_row).pack();
}

}  // namespace clsweep
