// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "runtime/layouts/hybrid_bands.hpp"
#include "runtime/layouts/search_backoff.hpp"

namespace clsweep {

/// Finds the stretches of diagonals in a block, one slice of `lanes` rows after another.
class StretchFinder {
 public:
  static constexpr std::int32_t most_lanes = 16;

  /// A stretch has at least `shortest` entries.
  StretchFinder(const CsrPattern& matrix, std::int32_t lanes, std::int32_t shortest,
                OpenBlock& block);

  /// Encodes a slice's stretches, and marks their entries in `taken`, which starts at the slice.
  void add_slice(std::int32_t row, std::uint8_t* taken);

  /// Returns two words for each stretch, as kernels/layouts.md describes.
  std::vector<std::uint32_t> finish() { return std::move(stretches_); }

 private:
  /// Longer rows are left to the tiles, which bounds the table.
  static constexpr std::int32_t longest_row = 128;
  static constexpr int table_bits = 12;
  static_assert(1 << table_bits >= 2 * most_lanes * longest_row);

  struct Diagonal {
    std::int32_t offset;  ///< The column less the row.
    std::uint16_t slot;
    std::uint16_t lanes;                          ///< A bit for each lane that has an entry.
    std::array<std::uint8_t, most_lanes> places;  ///< Each entry's place in its row.
  };

  bool is_searched(std::int32_t row) const;
  std::span<const Diagonal> diagonals_of(std::int32_t row);
  void add_stretches(std::int32_t row, const Diagonal& diagonal, std::uint8_t* taken);

  const CsrPattern& matrix_;
  std::int32_t lanes_;
  std::int32_t shortest_;
  OpenBlock& block_;
  SearchBackoff backoff_;
  std::vector<std::uint32_t> stretches_;
  std::array<std::uint16_t, 1 << table_bits> table_{};  ///< Maps a hash to `seen_`; 0 is empty.
  std::array<Diagonal, 2 + most_lanes * longest_row> seen_{};
};

}  // namespace clsweep
