// SPDX-License-Identifier: BSD-3-Clause
#include <algorithm>

#include "runtime/layouts/csr_pattern.hpp"
#include "runtime/layouts/padding.hpp"
#include "runtime/layouts/sparse_layouts.hpp"
#include "runtime/layouts/warp_tiles.hpp"
#include "support/parallel.hpp"

namespace clsweep {
namespace {

constexpr int low_bits = 15;
constexpr std::uint16_t row_end = 1 << low_bits;
constexpr std::uint16_t low_mask = row_end - 1;
constexpr std::int32_t no_column = max_index;  // All ones, in the low and the high bits alike.
constexpr std::int32_t narrow = -1;
constexpr std::size_t tiles_per_task = 256;

struct Header {
  std::int32_t first_row = 0;
  std::int32_t first_column = 0;
  std::int32_t wide_index = narrow;
  std::int32_t joins = 0;
};

/// An empty row takes one slot of padding, which carries its end.
Indices slots_of_rows(const CsrPattern& matrix) {
  Indices slots(matrix.rows);
  for (std::int32_t row = 0; row < matrix.rows; ++row) {
    slots[row] = std::max(matrix.length(row), 1);
  }
  return slots;
}

class FlaggedBuilder {
 public:
  FlaggedBuilder(const CsrPattern& matrix, std::int32_t width, std::int32_t steps,
                 std::int32_t warps)
      : matrix_(matrix),
        tile_size_(warp_size * width * steps),
        tiles_(slots_of_rows(matrix), tile_size_, warps) {
    require_modest_padding(tiles_.count() * tile_size_, std::int64_t{matrix.nnz()} + matrix.rows);
    // A lane takes neighbouring entries, and in each step the lanes load neighbouring vectors.
    for (std::int32_t slot = 0; slot < tile_size_; ++slot) {
      const std::int32_t lane = slot / width / steps;
      places_.push_back((slot / width % steps * warp_size + lane) * width + slot % width);
    }
    headers_.resize(tiles_.count());
    positions_.assign(headers_.size() * tile_size_, Reordering::padding);
    low_.resize(positions_.size());
    parallel_each(headers_.size(), tiles_per_task,
                  std::bind_front(&FlaggedBuilder::place_entries, this));

    std::int32_t wide_tiles = 0;
    for (Header& header : headers_) {
      header.wide_index = header.wide_index == narrow ? narrow : wide_tiles++;
    }
    high_.resize(static_cast<std::size_t>(wide_tiles) * tile_size_);
    parallel_each(headers_.size(), tiles_per_task,
                  std::bind_front(&FlaggedBuilder::encode_columns, this));
  }

  Layout take_layout() {
    Layout layout;
    layout.tables = {{"tile_headers", table_of(headers_)},
                     {"low_columns", Array(std::move(low_))},
                     {"high_columns", Array(std::move(high_))}};
    layout.reorderings["flagged_values"] = {"Ax", Array(std::move(positions_))};
    tiles_.describe(layout);
    return layout;
  }

 private:
  void place_entries(std::int64_t tile) {
    const std::int64_t begin = tile * tile_size_;
    const std::int64_t end = begin + tile_size_;
    const std::int32_t first_row = tiles_.first_row(tile);
    std::int32_t least = matrix_.cols;
    std::int32_t most = 0;
    for (std::int32_t row = first_row; row < matrix_.rows && tiles_.start_of(row) < end; ++row) {
      const std::int64_t start = tiles_.start_of(row);
      const std::int64_t stop = start + matrix_.length(row);
      for (std::int64_t slot = std::max(start, begin); slot < std::min(stop, end); ++slot) {
        const auto entry = static_cast<std::int32_t>(matrix_.starts[row] + slot - start);
        positions_[begin + places_[slot - begin]] = entry;
        least = std::min(least, matrix_.columns[entry]);
        most = std::max(most, matrix_.columns[entry]);
      }
      if (const std::int64_t last = std::max(stop - 1, start); last < end) {
        low_[begin + places_[last - begin]] = row_end;
      }
    }
    const bool is_narrow = most - least < low_mask;
    headers_[tile] = {first_row, is_narrow ? std::min(least, most) : 0, is_narrow ? narrow : 0,
                      tiles_.joins(tile)};
  }

  void encode_columns(std::int64_t tile) {
    const Header& header = headers_[tile];
    for (std::int64_t place = 0; place < tile_size_; ++place) {
      const std::int32_t entry = positions_[tile * tile_size_ + place];
      const std::int32_t offset =
          entry == Reordering::padding ? no_column : matrix_.columns[entry] - header.first_column;
      low_[tile * tile_size_ + place] |= offset & low_mask;
      if (header.wide_index != narrow) {
        high_[std::int64_t{header.wide_index} * tile_size_ + place] = offset >> low_bits;
      }
    }
  }

  const CsrPattern& matrix_;
  std::int32_t tile_size_;
  WarpTiles tiles_;
  Indices places_;  ///< Where each of a tile's slots is stored.
  std::vector<Header> headers_;
  Indices positions_;
  std::vector<std::uint16_t> low_;
  std::vector<std::uint16_t> high_;
};

}  // namespace

Layout make_flagged(const LayoutInput& input) {
  const CsrPattern matrix(input);
  return FlaggedBuilder(matrix, input.parameter("width", 1, 16), input.parameter("steps", 1, 32),
                        input.parameter("warps", 1, 32))
      .take_layout();
}

}  // namespace clsweep
