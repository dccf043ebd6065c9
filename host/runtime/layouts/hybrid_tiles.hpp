// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/layouts/csr_pattern.hpp"
#include "support/uninitialized.hpp"

namespace clsweep {

/// The entries of a block of rows that are on no diagonal. kernels/layouts.md describes the arrays.
struct BlockTiles {
  static constexpr std::size_t group_fields = 4;

  std::vector<std::int32_t> groups;
  std::vector<std::uint16_t> indices;
};

/// Cuts rows into pieces, and sorts the pieces into groups of one tile, width and length.
class TileSorter {
 public:
  /// `in_bands` counts the block's entries that will not be added.
  TileSorter(const CsrPattern& matrix, std::int32_t lanes, std::int32_t first_row,
             std::int32_t end_row, std::int32_t in_bands);

  /// Adds a row's entries, except those marked in `taken`, which starts at the row's first entry.
  void add_row(std::int32_t row, const std::uint8_t* taken);

  /// Writes the positions of the values from `positions` on.
  BlockTiles finish(std::int32_t* positions);

 private:
  struct Piece {
    std::int32_t group;  ///< The group's number.
    std::int32_t row;
    std::uint32_t first;  ///< The index of the piece's first step in `steps_`.
  };

  void add_pieces(std::int32_t row, std::uint32_t first_step, std::uint32_t end_step,
                  std::int32_t width);
  void write_group(std::span<const Piece> pieces, std::vector<std::int32_t>& groups);
  template <int width>
  void write_side_by_side(std::span<const Piece> pieces, std::int32_t length,
                          std::int32_t first_column);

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
