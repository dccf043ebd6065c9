// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <type_traits>
#include <vector>

#include "runtime/layouts/balance.hpp"
#include "runtime/layouts/csr_pattern.hpp"
#include "support/parallel.hpp"

// Helpers for the layouts that encode each block of rows on its own.

namespace clsweep {

/// A row's place in its block has 16 bits.
constexpr std::int32_t most_block_rows = 1 << 16;

/// Returns the first row of each block, a multiple of `lanes`, followed by the number of rows.
std::vector<std::int32_t> row_blocks(const CsrPattern& matrix, std::int32_t lanes,
                                     std::int32_t most_rows);

/// Sets each of `blocks` to encode(first_row, end_row, positions), and deals the blocks to tasks.
/// The layout has Ax as `values_name`, between `before` and `after` values of padding.
template <typename Block, typename Encode, typename Cost>
Layout encode_blocks(const CsrPattern& matrix, const std::vector<std::int32_t>& firsts,
                     std::vector<Block>& blocks, const std::string& values_name, std::size_t before,
                     std::size_t after, const Encode& encode, const Cost& cost) {
  std::vector<std::int64_t> costs(blocks.size());
  const auto write = [&](std::span<std::int32_t> positions) {
    std::ranges::fill(positions.first(before), Reordering::padding);
    std::ranges::fill(positions.last(after), Reordering::padding);
    parallel_for(blocks.size(), [&](std::size_t index) {
      const std::int32_t first = firsts[index];
      const std::int32_t end = firsts[index + 1];
      blocks[index] = encode(first, end, &positions[before + matrix.starts[first]]);
      costs[index] = cost(blocks[index], end - first, matrix.starts[end] - matrix.starts[first]);
    });
  };
  Layout layout;
  layout.reorderings[values_name] = {
      "Ax", written_array<std::int32_t>(before + matrix.nnz() + after, write)};
  add_tasks(layout, "task_blocks", balanced_tasks(costs, least_spmv_task));
  return layout;
}

/// Builds the kernel's struct Block for each block, and a final one that marks the end. A Block has
/// its first row, its first value after `spare` leading values, and its start in each array that
/// `sizes_of` counts.
template <typename T, typename Block, typename Sizes>
Array block_table(const CsrPattern& matrix, const std::vector<std::int32_t>& firsts,
                  const std::vector<Block>& blocks, std::size_t spare, const Sizes& sizes_of) {
  std::vector<T> table;
  std::invoke_result_t<Sizes, const Block&> starts{};
  for (std::size_t index = 0; index < firsts.size(); ++index) {
    table.push_back(firsts[index]);
    table.push_back(spare + matrix.starts[firsts[index]]);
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
