// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/layouts/csr_pattern.hpp"

namespace clsweep {

/// The runs of rows in a block that are shifted copies of one another, as most of a stencil's are.
/// kernels/layouts.md describes the arrays.
struct BlockBands {
  static constexpr std::size_t band_fields = 3;

  Indices bands;
  Indices offsets;
  std::int32_t entries = 0;

  /// Calls visit(first_row, end_row, offsets) for each band.
  template <typename Visit>
  void for_each(const Visit& visit) const {
    const std::int32_t* next = offsets.data();
    for (std::size_t at = 0; at < bands.size(); next += bands[at + 2], at += band_fields) {
      visit(bands[at], bands[at + 1], std::span(next, bands[at + 2]));
    }
  }
};

/// A block of rows while it is encoded. Each encoding takes the entries that suit it.
struct OpenBlock {
  std::int32_t first_row;
  std::int32_t end_row;
  std::vector<std::uint8_t> in_band;  ///< Whether each row is in a band.
  std::int32_t* next_position;        ///< Where the position of the next value is written.
};

/// A band has a multiple of `lanes` rows.
BlockBands find_bands(const CsrPattern& matrix, std::int32_t lanes, std::int32_t first_row,
                      std::int32_t end_row);

/// Marks the bands' rows in the block, and writes the positions of any values of their own.
void take_bands(const CsrPattern& matrix, std::int32_t lanes, const BlockBands& found,
                bool have_own_values, OpenBlock& block);

/// The dimension `band_form` says where the kernel finds the values of a band.
enum class BandForm { own, constant, mirrored };

/// The bands of a matrix with constant diagonals, or of a symmetric matrix, share their values.
/// Chooses the form that stores the fewest values, and adds its `diagonal_values` and
/// `diagonal_starts` to the layout.
BandForm share_diagonals(const LayoutInput& input, const CsrPattern& matrix,
                         const std::vector<BlockBands>& blocks, Layout& layout);

}  // namespace clsweep
