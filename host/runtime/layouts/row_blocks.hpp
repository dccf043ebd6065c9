// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <type_traits>
#include <vector>

#include "runtime/layouts/balance.hpp"
#include "runtime/layouts/csr_pattern.hpp"
#include "support/arithmetic.hpp"
#include "support/parallel.hpp"
#include "support/uninitialized.hpp"

// Helpers for the layouts that encode each block of rows on its own.

namespace clsweep {

/// The blocks of rows, and where each block's values go. Both lists end with a further element.
struct RowBlocks {
  /// A block starts at a multiple of `lanes`, and has at most the parameter `block_rows`.
  RowBlocks(const LayoutInput& input, const CsrPattern& matrix, std::int32_t lanes) {
    // A row's place in its block has 16 bits.
    const std::int32_t most_rows = input.parameter("block_rows", lanes, 1 << 16);
    // Blocks also end at a share of the entries, so that heavy rows spread over the cores.
    constexpr std::int32_t fewest_blocks = 32;
    constexpr std::int32_t smallest_share = 4096;
    const std::int32_t share = std::max(ceil_div(matrix.nnz(), fewest_blocks), smallest_share);
    for (std::int32_t row = 0; row < matrix.rows;) {
      row += std::min(lanes, matrix.rows - row);
      if (row == matrix.rows || row - first_rows.back() > most_rows - lanes ||
          matrix.starts[row] - matrix.starts[first_rows.back()] >= share) {
        first_rows.push_back(row);
      }
    }
  }

  Indices first_rows{0};
  std::vector<std::size_t> first_values;
  std::size_t spare = 0;  ///< This many values of padding follow the last block's.

  std::size_t size() const { return first_rows.size() - 1; }

  /// Places the blocks' values after `before` values of padding. `count` gives a block's number.
  template <typename Count>
  void place_values(std::size_t before, std::size_t after, const Count& count) {
    first_values = {before};
    spare = after;
    for (std::size_t block = 0; block < size(); ++block) {
      first_values.push_back(first_values.back() + count(block));
    }
  }

  std::int32_t entries(const CsrPattern& matrix, std::size_t block) const {
    return matrix.starts[first_rows[block + 1]] - matrix.starts[first_rows[block]];
  }
};

/// Calls encode(block, positions) for each block, deals the blocks to tasks by the costs that it
/// returns, and gives the positions of all values. Without `keeps_positions` it gives none.
template <typename Encode>
Array encode_blocks(const RowBlocks& blocks, bool keeps_positions, Layout& layout,
                    const Encode& encode) {
  std::vector<std::int64_t> costs(blocks.size());
  const std::vector<std::size_t>& firsts = blocks.first_values;
  Array kept = written_array<std::int32_t>(
      keeps_positions ? firsts.back() + blocks.spare : 0, [&](std::span<std::int32_t> positions) {
        if (keeps_positions) {
          std::ranges::fill(positions.first(firsts.front()), Reordering::padding);
          std::ranges::fill(positions.last(blocks.spare), Reordering::padding);
        }
        parallel_for(blocks.size(), [&](std::size_t block) {
          const auto scratch =
              uninitialized<std::int32_t>(keeps_positions ? 0 : firsts[block + 1] - firsts[block]);
          costs[block] =
              encode(block, keeps_positions ? positions.data() + firsts[block] : scratch.get());
        });
      });
  add_tasks(layout, "task_blocks", balanced_tasks(costs, least_spmv_task));
  return kept;
}

/// Builds the kernel's struct Block for each block, and a final one that marks the end. A Block has
/// its first row, its first value, and its start in each array that `sizes_of` counts.
template <typename T, typename Block, typename Sizes>
Array block_table(const RowBlocks& places, const std::vector<Block>& blocks,
                  const Sizes& sizes_of) {
  std::vector<T> table;
  std::invoke_result_t<Sizes, const Block&> starts{};
  for (std::size_t index = 0; index <= places.size(); ++index) {
    table.push_back(places.first_rows[index]);
    table.push_back(places.first_values[index]);
    table.insert(table.end(), starts.begin(), starts.end());
    if (index < blocks.size()) {
      std::ranges::transform(starts, sizes_of(blocks[index]), starts.begin(), std::plus());
    }
  }
  return Array(std::move(table));
}

/// Concatenates one member of all blocks, and appends `spare` zeros.
template <typename Block, typename Part, typename T>
Array joined(const std::vector<Block>& blocks, std::vector<T> Part::*member,
             std::size_t spare = 0) {
  std::vector<std::size_t> starts{0};
  for (const Block& block : blocks) {
    starts.push_back(starts.back() + (block.*member).size());
  }
  return written_array<T>(starts.back() + spare, [&](std::span<T> all) {
    parallel_for(blocks.size(), [&](std::size_t index) {
      std::ranges::copy(blocks[index].*member, all.data() + starts[index]);
    });
    std::ranges::fill(all.last(spare), 0);
  });
}

}  // namespace clsweep
