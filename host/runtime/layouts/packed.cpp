// SPDX-License-Identifier: BSD-3-Clause
#include <algorithm>

#include "runtime/layouts/balance.hpp"
#include "runtime/layouts/packed_block.hpp"
#include "runtime/layouts/sparse_layouts.hpp"
#include "support/arithmetic.hpp"
#include "support/parallel.hpp"

namespace clsweep {
namespace {

/// Blocks also end at this share of the entries, so that heavy rows spread over the cores.
constexpr std::int32_t fewest_blocks = 32;
constexpr std::int32_t smallest_share = 1024;

std::vector<std::int32_t> block_boundaries(const CsrPattern& matrix, std::int32_t lanes,
                                           std::int32_t most_rows) {
  const std::int32_t share = std::max(ceil_div(matrix.nnz(), fewest_blocks), smallest_share);
  std::vector<std::int32_t> firsts{0};
  for (std::int32_t row = 0; row < matrix.rows;) {
    row += std::min(lanes, matrix.rows - row);
    if (row == matrix.rows || row - firsts.back() > most_rows - lanes ||
        matrix.starts[row] - matrix.starts[firsts.back()] >= share) {
      firsts.push_back(row);
    }
  }
  return firsts;
}

/// Roughly in proportion to the time that the kernel takes.
std::int64_t cost_of(const PackedBlock& block, std::int64_t rows) {
  return rows + std::ssize(block.positions) + 2 * std::ssize(block.patches) +
         3 * std::ssize(block.cells) + 2 * std::ssize(block.run_columns);
}

/// One member of all blocks, end to end, and then `spare` times the `filler`.
template <typename T>
std::vector<T> joined(const std::vector<PackedBlock>& blocks, std::vector<T> PackedBlock::*member,
                      std::size_t spare = 0, T filler = {}) {
  std::size_t size = spare;
  for (const PackedBlock& block : blocks) {
    size += (block.*member).size();
  }
  std::vector<T> all;
  all.reserve(size);
  for (const PackedBlock& block : blocks) {
    all.insert(all.end(), (block.*member).begin(), (block.*member).end());
  }
  all.resize(size, filler);
  return all;
}

/// Pairs of a base and a first index, with a last pair that ends the stretch before it.
Array stretch_table(const std::vector<Stretch>& stretches) {
  std::vector<std::int32_t> table;
  std::int32_t first = 0;
  for (const Stretch& stretch : stretches) {
    table.insert(table.end(), {stretch.base, first});
    first += stretch.length;
  }
  table.insert(table.end(), {0, first});
  return Array(std::move(table));
}

/// The kernel's struct Block for each block, and one more that ends the last.
Array block_table(const std::vector<PackedBlock>& blocks, const std::vector<std::int32_t>& firsts,
                  std::size_t lanes) {
  std::vector<std::int32_t> table;
  std::array<std::size_t, 5> starts{};
  for (std::size_t index = 0; index < firsts.size(); ++index) {
    table.push_back(firsts[index]);
    table.insert(table.end(), starts.begin(), starts.end());
    if (index < blocks.size()) {
      const PackedBlock& block = blocks[index];
      const std::array sizes{block.positions.size(), block.patches.size() / 2,
                             block.patterns.size() / lanes, block.tiles.size(), block.runs.size()};
      std::transform(starts.begin(), starts.end(), sizes.begin(), starts.begin(), std::plus());
    }
  }
  return Array(std::move(table));
}

}  // namespace

Layout make_packed(const LayoutInput& input) {
  const CsrPattern matrix(input);
  const std::int32_t lanes = input.parameter("lanes", 1, PackedShape::most_lanes);
  const PackedShape shape{lanes, input.parameter("least_lanes", 1, max_index)};
  const std::vector<std::int32_t> firsts =
      block_boundaries(matrix, lanes, input.parameter("block_rows", lanes, PackedShape::most_rows));

  std::vector<PackedBlock> blocks(firsts.size() - 1);
  std::vector<std::int64_t> costs(blocks.size());
  parallel_for(blocks.size(), [&](std::size_t index) {
    blocks[index] = pack_block(matrix, shape, firsts[index], firsts[index + 1]);
    costs[index] = cost_of(blocks[index], firsts[index + 1] - firsts[index]);
  });

  std::vector<std::int32_t> task_blocks = balanced_tasks(costs);
  Layout layout;
  layout.dimensions = {{"tasks", task_blocks.size() - 1}};
  // The kernel loads whole vectors of patterns and of values, also at their ends.
  constexpr std::size_t spare = PackedShape::most_lanes;
  layout.tables = {{"task_blocks", Array(std::move(task_blocks))},
                   {"blocks", block_table(blocks, firsts, lanes)},
                   {"patches", Array(joined(blocks, &PackedBlock::patches))},
                   {"patterns", Array(joined(blocks, &PackedBlock::patterns, spare))},
                   {"tiles", stretch_table(joined(blocks, &PackedBlock::tiles))},
                   {"cells", Array(joined(blocks, &PackedBlock::cells))},
                   {"runs", stretch_table(joined(blocks, &PackedBlock::runs))},
                   {"run_columns", Array(joined(blocks, &PackedBlock::run_columns))}};
  layout.reorderings["packed_values"] = {
      "Ax", joined(blocks, &PackedBlock::positions, spare, Reordering::padding)};
  return layout;
}

}  // namespace clsweep
