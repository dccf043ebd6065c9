// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/layouts/csr_pattern.hpp"

namespace clsweep {

struct PackedShape {
  static constexpr std::int32_t most_lanes = 16;

  std::int32_t lanes;        ///< Rows in a slice. A patch spans twice as many columns.
  std::int32_t least_lanes;  ///< The fewest entries that are worth a patch.
};

/// An extent of a block's `cells` or `run_columns`, and the column or row that it belongs to.
struct Extent {
  std::int32_t base;
  std::int32_t length;
};

/// A block of rows, each of whose entries is in one of three encodings. kernels/layouts.md
/// describes them.
struct PackedBlock {
  std::vector<std::uint32_t> patches;  ///< Two words for each patch.
  std::vector<std::uint8_t> patterns;
  std::vector<Extent> tiles;
  std::vector<std::uint32_t> cells;
  std::vector<Extent> runs;
  Indices run_columns;
};

/// Encodes a block, whose `first_row` is a multiple of the lanes. Writes the values' positions to
/// `positions`: first for the patches, then for the cells, then for the runs.
PackedBlock pack_block(const CsrPattern& matrix, const PackedShape& shape, std::int32_t first_row,
                       std::int32_t end_row, std::int32_t* positions);

}  // namespace clsweep
