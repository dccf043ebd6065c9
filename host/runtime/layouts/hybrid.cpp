// SPDX-License-Identifier: BSD-3-Clause
#include <algorithm>
#include <array>

#include "runtime/layouts/hybrid_stretches.hpp"
#include "runtime/layouts/hybrid_tiles.hpp"
#include "runtime/layouts/row_blocks.hpp"
#include "runtime/layouts/sparse_layouts.hpp"
#include "support/arithmetic.hpp"

namespace clsweep {
namespace {

struct HybridShape {
  std::int32_t lanes;
  std::int32_t shortest;  ///< The fewest entries that are worth a stretch of a diagonal.
};

struct HybridBlock : BlockBands, BlockTiles {
  std::vector<std::uint32_t> stretches;
};

HybridBlock encode_block(const CsrPattern& matrix, const HybridShape& shape, OpenBlock block) {
  BlockBands bands = take_bands(matrix, shape.lanes, block);
  StretchFinder finder(matrix, shape.lanes, shape.shortest, block);
  TileSorter sorter(matrix, shape.lanes, block.first_row, block.end_row);
  std::vector<std::uint8_t> taken;
  for (std::int32_t top = block.first_row, bottom = 0; top < block.end_row; top = bottom) {
    bottom = top + std::min(shape.lanes, block.end_row - top);
    const auto in_band = std::span(block.in_band).subspan(top - block.first_row, bottom - top);
    if (std::ranges::find(in_band, 0) == in_band.end()) {
      continue;
    }
    taken.assign(matrix.starts[bottom] - matrix.starts[top], 0);
    finder.add_slice(top, taken.data());
    for (std::int32_t row = top; row < bottom; ++row) {
      if (in_band[row - top] == 0) {
        sorter.add_row(row, taken.data() + (matrix.starts[row] - matrix.starts[top]));
      }
    }
  }
  return {std::move(bands), sorter.finish(block.next_position), finder.finish()};
}

/// Estimates a block's cost, roughly in proportion to the kernel's time.
std::int64_t hybrid_cost(const HybridBlock& block, std::int64_t rows, std::int64_t entries) {
  return 2 * rows + entries + 2 * std::ssize(block.stretches) + std::ssize(block.indices);
}

std::array<std::size_t, 5> sizes_of(const HybridBlock& block) {
  return {block.bands.size() / BlockBands::band_fields, block.offsets.size(),
          block.stretches.size() / 2, block.groups.size() / BlockTiles::group_fields,
          block.indices.size()};
}

}  // namespace

Layout make_hybrid(const LayoutInput& input) {
  const CsrPattern matrix(input);
  const HybridShape shape{input.parameter("lanes", 1, StretchFinder::most_lanes),
                          input.parameter("shortest", 1, max_index)};
  const std::vector<std::int32_t> firsts =
      row_blocks(matrix, shape.lanes, input.parameter("block_rows", shape.lanes, most_block_rows));

  std::vector<HybridBlock> blocks(firsts.size() - 1);
  // The kernel loads whole vectors of values, also at their start and their end.
  constexpr std::size_t spare = StretchFinder::most_lanes;
  const auto encode = [&](std::int32_t first, std::int32_t end, std::int32_t* positions) {
    return encode_block(matrix, shape,
                        {first, end, std::vector<std::uint8_t>(end - first), positions});
  };
  Layout layout =
      encode_blocks(matrix, firsts, blocks, "hybrid_values", spare, spare, encode, hybrid_cost);
  layout.tables.insert(
      {{"blocks", block_table<std::uint32_t>(matrix, firsts, blocks, spare, sizes_of)},
       {"bands", joined(blocks, &HybridBlock::bands)},
       {"offsets", joined(blocks, &HybridBlock::offsets)},
       {"stretches", joined(blocks, &HybridBlock::stretches)},
       {"groups", joined(blocks, &HybridBlock::groups)},
       {"indices", joined(blocks, &HybridBlock::indices)}});
  return layout;
}

}  // namespace clsweep
