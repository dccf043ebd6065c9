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

  std::vector<std::int32_t> bands;
  std::vector<std::int32_t> offsets;
};

/// A block of rows while it is encoded. Each encoding takes the entries that suit it.
struct OpenBlock {
  std::int32_t first_row;
  std::int32_t end_row;
  std::vector<std::uint8_t> in_band;  ///< Whether each row is in a band.
  std::int32_t* next_position;        ///< Where the position of the next value is written.
};

/// Encodes the block's bands and marks their rows. A band has a multiple of `lanes` rows.
BlockBands take_bands(const CsrPattern& matrix, std::int32_t lanes, OpenBlock& block);

}  // namespace clsweep
