// SPDX-License-Identifier: BSD-3-Clause
#include "runtime/layouts/warp_tiles.hpp"

#include <algorithm>

#include "support/arithmetic.hpp"

namespace clsweep {

WarpTiles::WarpTiles(const std::vector<std::int32_t>& lengths, std::int32_t tile_size,
                     std::int32_t warps)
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

std::int32_t WarpTiles::first_row(std::int64_t tile) const {
  return static_cast<std::int32_t>(std::ranges::upper_bound(ends_, tile * tile_size_) -
                                   ends_.begin());
}

std::int32_t WarpTiles::joins(std::int64_t tile) const {
  const std::int32_t row = first_row(tile);
  const std::int64_t first_tile = row < std::ssize(starts_) ? starts_[row] / tile_size_ : tile;
  return static_cast<std::int32_t>(std::clamp<std::int64_t>(tile - first_tile, 0, tile % warps_));
}

void WarpTiles::describe(Layout& layout, const std::vector<std::int32_t>& row_numbers) const {
  std::vector<std::int32_t> table;
  for (const std::int32_t row : split_) {
    const std::int64_t last_tile = (ends_[row] - 1) / tile_size_;
    table.insert(table.end(), {row_numbers.empty() ? row : row_numbers[row],
                               static_cast<std::int32_t>(starts_[row] / tile_size_),
                               static_cast<std::int32_t>(last_tile - last_tile % warps_)});
  }
  layout.dimensions.insert({{"tiles", count_}, {"splits", split_.size()}});
  layout.tables["split_rows"] = Array(std::move(table));
}

}  // namespace clsweep
