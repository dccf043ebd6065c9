// SPDX-License-Identifier: BSD-3-Clause
#include <array>

#include "runtime/layouts/packed_block.hpp"
#include "runtime/layouts/row_blocks.hpp"
#include "runtime/layouts/sparse_layouts.hpp"
#include "support/arithmetic.hpp"

namespace clsweep {
namespace {

/// Estimates a block's cost, roughly in proportion to the kernel's time.
std::int64_t packed_cost(const PackedBlock& block, std::int64_t rows, std::int64_t entries) {
  return rows + entries + 2 * std::ssize(block.patches) + 3 * std::ssize(block.cells) +
         2 * std::ssize(block.run_columns);
}

/// Lists each extent's base and first index. A final pair marks the end of the last extent.
Array extent_table(const std::vector<PackedBlock>& blocks,
                   std::vector<Extent> PackedBlock::*member) {
  Indices table;
  std::int32_t first = 0;
  for (const PackedBlock& block : blocks) {
    for (const Extent& extent : block.*member) {
      table.insert(table.end(), {extent.base, first});
      first += extent.length;
    }
  }
  table.insert(table.end(), {0, first});
  return Array(std::move(table));
}

}  // namespace

Layout make_packed(const LayoutInput& input) {
  const CsrPattern matrix(input);
  const std::int32_t lanes = input.parameter("lanes", 1, PackedShape::most_lanes);
  const PackedShape shape{lanes, input.parameter("least_lanes", 1, max_index)};
  RowBlocks places(input, matrix, lanes);
  // The kernel loads whole vectors of patterns and of values, also at their ends.
  constexpr std::size_t spare = PackedShape::most_lanes;
  places.place_values(0, spare, [&](std::size_t at) { return places.entries(matrix, at); });

  Layout layout;
  std::vector<PackedBlock> blocks(places.size());
  const auto encode = [&](std::size_t at, std::int32_t* positions) {
    const std::int32_t first = places.first_rows[at];
    const std::int32_t end = places.first_rows[at + 1];
    blocks[at] = pack_block(matrix, shape, first, end, positions);
    return packed_cost(blocks[at], end - first, places.entries(matrix, at));
  };
  const Array positions = encode_blocks(places, true, layout, encode);
  layout.reorderings["packed_values"] = {"Ax", positions};

  const auto sizes_of = [=](const PackedBlock& block) {
    return std::array{block.patches.size() / 2, block.patterns.size() / lanes, block.tiles.size(),
                      block.runs.size()};
  };
  layout.tables.insert({{"blocks", block_table<std::int32_t>(places, blocks, sizes_of)},
                        {"patches", joined(blocks, &PackedBlock::patches)},
                        {"patterns", joined(blocks, &PackedBlock::patterns, spare)},
                        {"tiles", extent_table(blocks, &PackedBlock::tiles)},
                        {"cells", joined(blocks, &PackedBlock::cells)},
                        {"runs", extent_table(blocks, &PackedBlock::runs)},
                        {"run_columns", joined(blocks, &PackedBlock::run_columns)}});
  return layout;
}

}  // namespace clsweep
