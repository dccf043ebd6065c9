// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "runtime/layouts/layout.hpp"
#include "support/arithmetic.hpp"

namespace clsweep {

inline constexpr std::int32_t warp_size = 32;

/// Rows laid end to end over tiles, one tile for each warp. The warps of a work-group can join
/// their sums, so a row that would cross into the next work-group starts there instead. Only a row
/// longer than a whole work-group's tiles is split, and needs a second launch; given that launch,
/// other rows are split too rather than leave a wide gap.
class WarpTiles {
 public:
  /// `lengths` are positive, and in the same unit as `tile_size`.
  WarpTiles(const Indices& lengths, std::int32_t tile_size, std::int32_t warps)
      : tile_size_(tile_size), warps_(warps), starts_(lengths.size()), ends_(lengths.size()) {
    const std::int64_t group_size = tile_size_ * warps_;
    const bool splits = !lengths.empty() && std::ranges::max(lengths) > group_size;
    const std::int64_t widest_gap = splits ? group_size / 32 : group_size;
    std::int64_t end = 0;
    std::int64_t group_end = 0;
    for (std::int32_t row = 0; row < std::ssize(lengths); ++row) {
      if (end + lengths[row] > group_end) {
        end = group_end - end <= widest_gap ? group_end : end;
        group_end = round_up(end + lengths[row], group_size);
        if (end < group_end - group_size) {
          split_.push_back(row);
        }
      }
      starts_[row] = end;
      ends_[row] = end += lengths[row];
    }
    count_ = group_end / tile_size_;
  }

  /// The number of tiles, rounded up to whole work-groups.
  std::int64_t count() const { return count_; }

  std::int64_t start_of(std::int32_t row) const { return starts_[row]; }

  /// The first row that ends in the tile or after it, or else the number of rows.
  std::int32_t first_row(std::int64_t tile) const {
    return static_cast<std::int32_t>(std::ranges::upper_bound(ends_, tile * tile_size_) -
                                     ends_.begin());
  }

  /// How many tiles before this one, in its work-group, hold a part of its first row.
  std::int32_t joins(std::int64_t tile) const {
    const std::int32_t row = first_row(tile);
    const std::int64_t first_tile = row < std::ssize(starts_) ? starts_[row] / tile_size_ : tile;
    return static_cast<std::int32_t>(std::clamp<std::int64_t>(tile - first_tile, 0, tile % warps_));
  }

  /// Adds the dimensions `tiles` and `splits`, and the table `split_rows`. `row_numbers` says which
  /// of the matrix's rows were laid out, and is empty for all of them.
  void describe(Layout& layout, const Indices& row_numbers = {}) const {
    Indices table;
    for (const std::int32_t row : split_) {
      const std::int64_t last_tile = (ends_[row] - 1) / tile_size_;
      table.insert(table.end(), {row_numbers.empty() ? row : row_numbers[row],
                                 static_cast<std::int32_t>(starts_[row] / tile_size_),
                                 static_cast<std::int32_t>(last_tile - last_tile % warps_)});
    }
    layout.dimensions.insert({{"tiles", count_}, {"splits", split_.size()}});
    layout.tables["split_rows"] = Array(std::move(table));
  }

 private:
  std::int64_t tile_size_;
  std::int64_t warps_;
  std::int64_t count_ = 0;
  std::vector<std::int64_t> starts_;
  std::vector<std::int64_t> ends_;
  Indices split_;
};

}  // namespace clsweep
