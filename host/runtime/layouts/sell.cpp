// SPDX-License-Identifier: BSD-3-Clause
#include <algorithm>

#include "runtime/layouts/balance.hpp"
#include "runtime/layouts/csr_pattern.hpp"
#include "runtime/layouts/padding.hpp"
#include "runtime/layouts/sparse_layouts.hpp"
#include "support/parallel.hpp"

namespace clsweep {
namespace {

constexpr std::int32_t no_row = -1;

struct SellShape {
  std::int32_t height;   ///< Rows in a slice: the C of SELL-C-sigma.
  std::int32_t depth;    ///< Entries of a row that lie side by side in a step.
  std::int32_t sigma;    ///< Rows in a window, within which they are sorted by length.
  std::int32_t longest;  ///< A longer row takes several lanes.
};

/// A row, or a piece of one, as one lane of a slice.
struct Lane {
  std::int32_t row;
  std::int32_t first_entry;
  std::int32_t length;
};

/// Lists a window's lanes, longest first, padded to whole slices. An empty row gets no lane.
std::vector<Lane> lanes_of(const CsrPattern& matrix, const SellShape& shape, std::size_t window) {
  const auto first = static_cast<std::int32_t>(window * shape.sigma);
  std::vector<Lane> lanes;
  for (std::int32_t row = first; row < first + std::min(shape.sigma, matrix.rows - first); ++row) {
    for (std::int32_t left = matrix.length(row); left > 0; left -= std::min(left, shape.longest)) {
      lanes.push_back({row, matrix.starts[row + 1] - left, std::min(left, shape.longest)});
    }
  }
  std::stable_sort(lanes.begin(), lanes.end(),
                   [](const Lane& one, const Lane& other) { return one.length > other.length; });
  lanes.resize(round_up(lanes.size(), shape.height), {no_row, 0, 0});
  return lanes;
}

/// Writes one slice's steps from `slot` up to `end`.
void fill_slice(const CsrPattern& matrix, std::int32_t depth, std::span<const Lane> lanes,
                std::int64_t slot, std::int64_t end, Indices& columns, Indices& positions) {
  for (std::int32_t step = 0; slot < end; step += depth) {
    for (const Lane& lane : lanes) {
      for (std::int32_t index = step; index < step + depth; ++index, ++slot) {
        const bool filled = index < lane.length;
        positions[slot] = filled ? lane.first_entry + index : Reordering::padding;
        // Padding repeats its lane's last column, which is in cache and marks it as padding.
        const std::int32_t last =
            lane.length > 0 ? lane.first_entry + lane.length - 1 : lanes[0].first_entry;
        columns[slot] = matrix.columns[filled ? positions[slot] : last];
      }
    }
  }
}

}  // namespace

Layout make_sell(const LayoutInput& input) {
  const CsrPattern matrix(input);
  const SellShape shape{input.parameter("height", 1, 1024), input.parameter("depth", 1, 16),
                        input.parameter("sigma", 1, max_index),
                        input.parameter("longest", 1, max_index)};
  std::vector<std::vector<Lane>> windows(ceil_div(matrix.rows, shape.sigma));
  parallel_for(windows.size(), [&](std::size_t at) { windows[at] = lanes_of(matrix, shape, at); });

  std::vector<std::int64_t> starts{0};
  Indices first_slices{0};
  std::vector<std::int64_t> costs;
  for (const std::vector<Lane>& lanes : windows) {
    const std::int64_t window_start = starts.back();
    for (std::size_t first = 0; first < lanes.size(); first += shape.height) {
      starts.push_back(starts.back() +
                       round_up<std::int64_t>(lanes[first].length, shape.depth) * shape.height);
    }
    first_slices.push_back(static_cast<std::int32_t>(starts.size() - 1));
    costs.push_back(starts.back() - window_start + 2 * std::ssize(lanes));
  }
  require_modest_padding(starts.back(), matrix.nnz());

  Indices lane_rows((starts.size() - 1) * shape.height);
  Indices columns(starts.back());
  Indices positions(starts.back());
  parallel_for(windows.size(), [&](std::size_t at) {
    std::span<const Lane> lanes = windows[at];
    std::size_t slice = first_slices[at];
    std::ranges::transform(lanes, lane_rows.data() + slice * shape.height, &Lane::row);
    for (; !lanes.empty(); lanes = lanes.subspan(shape.height), ++slice) {
      fill_slice(matrix, shape.depth, lanes.first(shape.height), starts[slice], starts[slice + 1],
                 columns, positions);
    }
  });

  Indices task_slices = balanced_tasks(costs, least_spmv_task);
  for (std::int32_t& first : task_slices) {
    first = first_slices[first];
  }
  Layout layout;
  layout.dimensions = {{"slices", first_slices.back()}};
  layout.tables = {{"slice_starts", Array(Indices(starts.begin(), starts.end()))},
                   {"lane_rows", Array(std::move(lane_rows))},
                   {"sell_columns", Array(std::move(columns))}};
  add_tasks(layout, "task_slices", std::move(task_slices));
  layout.reorderings["sell_values"] = {"Ax", Array(std::move(positions))};
  return layout;
}

}  // namespace clsweep
