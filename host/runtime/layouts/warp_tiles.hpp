// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/layouts/layout.hpp"

namespace clsweep {

inline constexpr std::int32_t warp_size = 32;

/// Rows laid end to end over tiles, one tile for each warp. The warps of a work-group can join
/// their sums, so a row that would cross into the next work-group starts there instead. Only a row
/// longer than a whole work-group's tiles is split, and needs a second launch; given that launch,
/// other rows are split too rather than leave a wide gap.
class WarpTiles {
 public:
  /// `lengths` are positive, and in the same unit as `tile_size`.
  WarpTiles(const std::vector<std::int32_t>& lengths, std::int32_t tile_size, std::int32_t warps);

  /// The number of tiles, rounded up to whole work-groups.
  std::int64_t count() const { return count_; }

  std::int64_t start_of(std::int32_t row) const { return starts_[row]; }

  /// The first row that ends in the tile or after it, or else the number of rows.
  std::int32_t first_row(std::int64_t tile) const;

  /// How many tiles before this one, in its work-group, hold a part of its first row.
  std::int32_t joins(std::int64_t tile) const;

  /// Adds the dimensions `tiles` and `splits`, and the table `split_rows`. `row_numbers` says which
  /// of the matrix's rows were laid out, and is empty for all of them.
  void describe(Layout& layout, const std::vector<std::int32_t>& row_numbers = {}) const;

 private:
  std::int64_t tile_size_;
  std::int64_t warps_;
  std::int64_t count_ = 0;
  std::vector<std::int64_t> starts_;
  std::vector<std::int64_t> ends_;
  std::vector<std::int32_t> split_;
};

}  // namespace clsweep
