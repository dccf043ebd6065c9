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

class SellBuilder {
 public:
  SellBuilder(const CsrPattern& matrix, const SellShape& shape)
      : matrix_(matrix), shape_(shape), windows_(ceil_div(matrix.rows, shape.sigma)) {
    parallel_for(windows_.size(),
                 [&](std::size_t window) { windows_[window] = lanes_of(matrix, shape, window); });
    place_slices();
    parallel_for(windows_.size(), [&](std::size_t window) { fill(window); });
  }

  Layout take_layout() {
    std::vector<std::int32_t> task_slices = balanced_tasks(window_costs_, least_spmv_task);
    for (std::int32_t& first : task_slices) {
      first = window_slices_[first];
    }
    Layout layout;
    layout.dimensions = {{"slices", window_slices_.back()}};
    layout.tables = {{"slice_starts", Array(std::move(slice_starts_))},
                     {"lane_rows", Array(std::move(lane_rows_))},
                     {"sell_columns", Array(std::move(columns_))}};
    add_tasks(layout, "task_slices", std::move(task_slices));
    layout.reorderings["sell_values"] = {"Ax", Array(std::move(positions_))};
    return layout;
  }

 private:
  void place_slices() {
    std::vector<std::int64_t> starts{0};
    for (const std::vector<Lane>& lanes : windows_) {
      const std::int64_t window_start = starts.back();
      for (std::size_t first = 0; first < lanes.size(); first += shape_.height) {
        starts.push_back(starts.back() +
                         round_up<std::int64_t>(lanes[first].length, shape_.depth) * shape_.height);
      }
      window_slices_.push_back(static_cast<std::int32_t>(starts.size() - 1));
      window_costs_.push_back(starts.back() - window_start + 2 * std::ssize(lanes));
    }
    require_modest_padding(starts.back(), matrix_.nnz());
    slice_starts_.assign(starts.begin(), starts.end());
    lane_rows_.resize((starts.size() - 1) * shape_.height);
    columns_.resize(starts.back());
    positions_.resize(starts.back());
  }

  void fill(std::size_t window) {
    const Lane* lanes = windows_[window].data();
    for (std::size_t slice = window_slices_[window];
         slice < std::size_t(window_slices_[window + 1]); ++slice) {
      fill_slice(slice, {lanes, static_cast<std::size_t>(shape_.height)});
      lanes += shape_.height;
    }
  }

  void fill_slice(std::size_t slice, std::span<const Lane> lanes) {
    std::transform(lanes.begin(), lanes.end(), &lane_rows_[slice * shape_.height],
                   [](const Lane& lane) { return lane.row; });
    std::int32_t slot = slice_starts_[slice];
    for (std::int32_t step = 0; slot < slice_starts_[slice + 1]; step += shape_.depth) {
      for (const Lane& lane : lanes) {
        for (std::int32_t index = step; index < step + shape_.depth; ++index, ++slot) {
          const bool filled = index < lane.length;
          positions_[slot] = filled ? lane.first_entry + index : Reordering::padding;
          // Padding repeats its lane's last column, which is in cache and marks it as padding.
          const std::int32_t last =
              lane.length > 0 ? lane.first_entry + lane.length - 1 : lanes[0].first_entry;
          columns_[slot] = matrix_.columns[filled ? positions_[slot] : last];
        }
      }
    }
  }

  const CsrPattern& matrix_;
  SellShape shape_;
  std::vector<std::vector<Lane>> windows_;
  std::vector<std::int32_t> window_slices_{0};
  std::vector<std::int64_t> window_costs_;
  std::vector<std::int32_t> slice_starts_;
  std::vector<std::int32_t> lane_rows_;
  std::vector<std::int32_t> columns_;
  std::vector<std::int32_t> positions_;
};

}  // namespace

Layout make_sell(const LayoutInput& input) {
  const CsrPattern matrix(input);
  const SellShape shape{input.parameter("height", 1, 1024), input.parameter("depth", 1, 16),
                        input.parameter("sigma", 1, max_index),
                        input.parameter("longest", 1, max_index)};
  return SellBuilder(matrix, shape).take_layout();
}

}  // namespace clsweep
