// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "runtime/layouts/csr_pattern.hpp"
#include "runtime/layouts/radix_sort.hpp"
#include "support/arithmetic.hpp"
#include "support/uninitialized.hpp"

namespace clsweep {

/// The entries of a block of rows that are on no diagonal. kernels/layouts.md describes the arrays.
struct BlockTiles {
  static constexpr std::size_t group_fields = 4;

  Indices groups;
  std::vector<std::uint16_t> indices;
};

/// Cuts rows into pieces, and sorts the pieces into groups of one tile, width and length.
class TileSorter {
 public:
  /// `in_bands` counts the block's entries that will not be added.
  TileSorter(const CsrPattern& matrix, std::int32_t lanes, std::int32_t first_row,
             std::int32_t end_row, std::int32_t in_bands)
      : matrix_(matrix), lanes_(lanes), first_row_(first_row), first_column_(max_index) {
    for (std::int32_t row = first_row; row < end_row; ++row) {
      if (matrix.length(row) > 0) {
        first_column_ = std::min(first_column_, matrix.columns[matrix.starts[row]]);
      }
    }
    const std::int32_t entries = matrix.starts[end_row] - matrix.starts[first_row] - in_bands;
    singles_start_ = singles_end_ = entries / quad_width;
    pieces_ = uninitialized<Piece>(entries);
    steps_ = uninitialized<std::int32_t>(std::size_t(singles_end_) + entries + 1);
  }

  /// Adds a row's entries, except those marked in `taken`, which starts at the row's first entry.
  void add_row(std::int32_t row, const std::uint8_t* taken) {
    const std::int32_t* const columns = matrix_.columns.data();
    const std::int32_t end = matrix_.starts[row + 1];
    std::uint32_t quads_end = quads_end_;
    std::uint32_t singles_end = singles_end_;
    for (std::int32_t entry = matrix_.starts[row]; entry < end;) {
      if (end - entry >= quad_width &&
          columns[entry + quad_width - 1] - columns[entry] == quad_width - 1 &&
          (taken[0] | taken[1] | taken[2] | taken[3]) == 0) {
        steps_[quads_end++] = entry;
        entry += quad_width;
        taken += quad_width;
      } else {
        steps_[singles_end] = entry++;
        singles_end += 1 - *taken++;
      }
    }
    add_pieces(row, std::exchange(quads_end_, quads_end), quads_end, quad_width);
    add_pieces(row, std::exchange(singles_end_, singles_end), singles_end, 1);
  }

  /// Writes the positions of the values from `positions` on.
  BlockTiles finish(std::int32_t* positions) {
    const auto spare = uninitialized<Piece>(piece_count_);
    const std::span<const Piece> pieces = radix_sort<&Piece::group, Piece>(
        {pieces_.get(), piece_count_}, {spare.get(), piece_count_}, 0, largest_group_);
    BlockTiles tiles;
    tiles.indices.resize(pieces.size() + quads_end_ + (singles_end_ - singles_start_));
    next_position_ = positions;
    next_index_ = tiles.indices.data();
    for (auto first = pieces.begin(); first != pieces.end();) {
      const auto end =
          std::ranges::upper_bound(first, pieces.end(), first->group, {}, &Piece::group);
      write_group({first, end}, tiles.groups);
      first = end;
    }
    return tiles;
  }

 private:
  /// The number of neighbouring columns that one load of x serves.
  static constexpr std::int32_t quad_width = 4;

  /// The bits of a column, which is counted from its tile's first column.
  static constexpr int tile_bits = 16;

  /// The most steps in a piece. Short pieces make few groups, and their sums can overlap.
  static constexpr std::int32_t longest_piece = 16;

  /// What the pieces of a group share. Its number orders the groups by tile, width and length.
  struct Group {
    std::int32_t tile;
    std::int32_t width;
    std::int32_t length;

    std::int32_t number() const {
      return (2 * tile + (width == 1 ? 1 : 0)) * longest_piece + length - 1;
    }

    static Group numbered(std::int32_t number) {
      const std::int32_t kind = number / longest_piece;
      return {kind / 2, kind % 2 == 1 ? 1 : quad_width, number % longest_piece + 1};
    }
  };

  struct Piece {
    std::int32_t group;  ///< The group's number.
    std::int32_t row;
    std::uint32_t first;  ///< The index of the piece's first step in `steps_`.
  };

  void add_pieces(std::int32_t row, std::uint32_t first_step, std::uint32_t end_step,
                  std::int32_t width) {
    const auto tile_of = [&](std::uint32_t step) {
      return (matrix_.columns[steps_[step]] - first_column_) >> tile_bits;
    };
    while (first_step < end_step) {
      const std::int32_t tile = tile_of(first_step);
      std::int32_t length =
          static_cast<std::int32_t>(std::min<std::uint32_t>(longest_piece, end_step - first_step));
      if (tile_of(first_step + length - 1) != tile) {
        for (length = 1; tile_of(first_step + length) == tile; ++length) {
        }
      }
      const std::int32_t group = Group{tile, width, length}.number();
      pieces_[piece_count_++] = {group, row - first_row_, first_step};
      largest_group_ = std::max(largest_group_, group);
      first_step += length;
    }
  }

  void write_group(std::span<const Piece> pieces, Indices& groups) {
    const auto [tile, width, length] = Group::numbered(pieces.front().group);
    const std::int32_t first_column = first_column_ + (tile << tile_bits);
    groups.insert(groups.end(),
                  {first_column, width, length, static_cast<std::int32_t>(pieces.size())});
    while (!pieces.empty()) {
      const std::size_t count = width == 1 && std::ssize(pieces) >= lanes_ ? lanes_ : 1;
      if (width == 1) {
        write_side_by_side<1>(pieces.first(count), length, first_column);
      } else {
        write_side_by_side<quad_width>(pieces.first(count), length, first_column);
      }
      pieces = pieces.subspan(count);
    }
  }

  template <int width>
  void write_side_by_side(std::span<const Piece> pieces, std::int32_t length,
                          std::int32_t first_column) {
    const std::int32_t* const columns = matrix_.columns.data();
    const std::int32_t* const steps = steps_.get();
    std::int32_t* position = next_position_;
    std::uint16_t* index = std::ranges::transform(pieces, next_index_, &Piece::row).out;
    for (std::int32_t step = 0; step < length; ++step) {
      for (const Piece& piece : pieces) {
        const std::int32_t entry = steps[piece.first + step];
        *index++ = columns[entry] - first_column;
        std::iota(position, position + width, entry);
        position += width;
      }
    }
    next_index_ = index;
    next_position_ = position;
  }

  const CsrPattern& matrix_;
  std::int32_t lanes_;
  std::int32_t first_row_;
  std::int32_t first_column_;
  Uninitialized<Piece> pieces_;
  std::size_t piece_count_ = 0;
  std::int32_t largest_group_ = 0;

  /// The entry at which each step of a piece starts: singles in one half, and quads in the other.
  Uninitialized<std::int32_t> steps_;
  std::uint32_t singles_start_;
  std::uint32_t singles_end_;
  std::uint32_t quads_end_ = 0;

  std::int32_t* next_position_ = nullptr;
  std::uint16_t* next_index_ = nullptr;
};

}  // namespace clsweep
