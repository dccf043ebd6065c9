// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <algorithm>
#include <array>
#include <bit>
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
                OpenBlock& block)
      : matrix_(matrix), lanes_(lanes), shortest_(shortest), block_(block) {}

  /// Encodes a slice's stretches, and marks their entries in `taken`, which starts at the slice.
  void add_slice(std::int32_t row, std::uint8_t* taken) {
    // The kernel reads whole vectors of x and y, which must lie inside them.
    if (shortest_ > lanes_ || block_.end_row - row < lanes_ || backoff_.passes_over_next()) {
      return;
    }
    const std::int32_t* const first_position = block_.next_position;
    std::int32_t entries = 0;
    for (std::int32_t each = row; each < row + lanes_; ++each) {
      entries += is_searched(each) ? matrix_.length(each) : 0;
    }
    for (const Diagonal& diagonal : diagonals_of(row)) {
      table_[diagonal.slot] = 0;
      if (starts_of_runs(diagonal.lanes, shortest_) != 0 && row + diagonal.offset >= 0 &&
          row + diagonal.offset <= matrix_.cols - lanes_) {
        add_stretches(row, diagonal, taken);
      }
    }
    backoff_.record(block_.next_position - first_position, entries);
  }

  /// Returns two words for each stretch, as kernels/layouts.md describes.
  std::vector<std::uint32_t> finish() { return std::move(stretches_); }

 private:
  /// Returns a mask of the places at which a run of `length` set bits starts.
  static unsigned starts_of_runs(unsigned bits, int length) {
    for (int found = 1; found < length; found *= 2) {
      bits &= bits >> std::min(found, length - found);
    }
    return bits;
  }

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

  bool is_searched(std::int32_t row) const {
    return block_.in_band[row - block_.first_row] == 0 && matrix_.length(row) <= longest_row;
  }

  std::span<const Diagonal> diagonals_of(std::int32_t row) {
    constexpr std::uint32_t golden_ratio = 0x9e3779b1;
    std::uint32_t count = 0;
    for (std::int32_t lane = 0; lane < lanes_; ++lane) {
      const std::int32_t length = is_searched(row + lane) ? matrix_.length(row + lane) : 0;
      const std::int32_t* const columns = matrix_.columns.data() + matrix_.starts[row + lane];
      for (std::int32_t place = 0; place < length; ++place) {
        const std::int32_t offset = columns[place] - (row + lane);
        std::uint32_t slot = offset * golden_ratio >> (32 - table_bits);
        // Whether a diagonal is new cannot be predicted, so no branch asks. Index 0 matches any.
        seen_[0].offset = offset;
        while (seen_[table_[slot]].offset != offset) {
          slot = (slot + 1) % table_.size();
        }
        const std::uint32_t is_new = table_[slot] == 0 ? 1 : 0;
        seen_[count + 1].lanes = 0;
        count += is_new;
        table_[slot] += is_new * count;
        Diagonal& diagonal = seen_[table_[slot]];
        diagonal.offset = offset;
        diagonal.slot = slot;
        diagonal.lanes |= 1U << lane;
        diagonal.places[lane] = place;
      }
    }
    return std::span(seen_).subspan(1, count);
  }

  void add_stretches(std::int32_t row, const Diagonal& diagonal, std::uint8_t* taken) {
    const std::int32_t* const starts = &matrix_.starts[row];
    for (unsigned left = diagonal.lanes; left != 0;) {
      const int first = std::countr_zero(left);
      const int length = std::countr_one(left >> first);
      left &= ~0U << (first + length);
      if (length >= shortest_) {
        stretches_.push_back(row + diagonal.offset);
        stretches_.push_back(length << 24 | first << 16 | (row - block_.first_row));
        for (int lane = first; lane < first + length; ++lane) {
          const std::int32_t entry = starts[lane] + diagonal.places[lane];
          *block_.next_position++ = entry;
          taken[entry - starts[0]] = 1;
        }
      }
    }
  }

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
