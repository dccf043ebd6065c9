// SPDX-License-Identifier: BSD-3-Clause
#include <algorithm>
#include <array>

#include "runtime/layouts/hybrid_bands.hpp"
#include "runtime/layouts/hybrid_stretches.hpp"
#include "runtime/layouts/hybrid_tiles.hpp"
#include "runtime/layouts/row_blocks.hpp"
#include "runtime/layouts/sparse_layouts.hpp"
#include "runtime/layouts/stored_values.hpp"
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

HybridBlock encode_block(const CsrPattern& matrix, const HybridShape& shape, BlockBands bands,
                         BandForm form, OpenBlock block) {
  take_bands(matrix, shape.lanes, bands, form == BandForm::own, block);
  StretchFinder finder(matrix, shape.lanes, shape.shortest, block);
  TileSorter sorter(matrix, shape.lanes, block.first_row, block.end_row, bands.entries);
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
  RowBlocks places(input, matrix, shape.lanes);
  const Indices& firsts = places.first_rows;
  std::vector<BlockBands> bands(places.size());
  parallel_for(bands.size(), [&](std::size_t at) {
    bands[at] = find_bands(matrix, shape.lanes, firsts[at], firsts[at + 1]);
  });

  Layout layout;
  const bool has_one_value = share_one_value(input, layout);
  const BandForm form = share_diagonals(input, matrix, bands, layout);
  // The kernel loads whole vectors of values, also at their start and their end.
  constexpr std::size_t spare = StretchFinder::most_lanes;
  places.place_values(spare, spare, [&](std::size_t at) {
    return places.entries(matrix, at) - (form == BandForm::own ? 0 : bands[at].entries);
  });
  std::vector<HybridBlock> blocks(places.size());
  const auto encode = [&](std::size_t at, std::int32_t* positions) {
    const std::int32_t rows = firsts[at + 1] - firsts[at];
    blocks[at] =
        encode_block(matrix, shape, std::move(bands[at]), form,
                     {firsts[at], firsts[at + 1], std::vector<std::uint8_t>(rows), positions});
    return hybrid_cost(blocks[at], rows, places.entries(matrix, at));
  };
  const Array positions = encode_blocks(places, !has_one_value, layout, encode);
  layout.reorderings["hybrid_values"] = {"Ax", positions};
  shrink_values(input, layout);
  layout.tables.insert({{"blocks", block_table<std::uint32_t>(places, blocks, sizes_of)},
                        {"bands", joined(blocks, &HybridBlock::bands)},
                        {"offsets", joined(blocks, &HybridBlock::offsets)},
                        {"stretches", joined(blocks, &HybridBlock::stretches)},
                        {"groups", joined(blocks, &HybridBlock::groups)},
                        {"indices", joined(blocks, &HybridBlock::indices)}});
  return layout;
}

}  // namespace clsweep
