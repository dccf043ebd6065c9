// SPDX-License-Identifier: BSD-3-Clause
#include <algorithm>
#include <numeric>

#include "runtime/layouts/csr_pattern.hpp"
#include "runtime/layouts/padding.hpp"
#include "runtime/layouts/sparse_layouts.hpp"
#include "runtime/layouts/stored_values.hpp"
#include "runtime/layouts/warp_tiles.hpp"
#include "support/parallel.hpp"

namespace clsweep {
namespace {

constexpr std::int32_t none = -1;
constexpr std::uint16_t no_offset = 0xffff;
constexpr std::int32_t piece_entries = 1024;
constexpr std::size_t slices_per_task = 256;

// These values replace a slice's first column, to select another encoding.
constexpr std::int32_t by_columns = -1;
constexpr std::int32_t by_diagonals = -2;

struct SliceShape {
  std::int32_t width;    ///< Rows for each lane.
  std::int32_t sigma;    ///< Rows in a window, within which they are sorted by length.
  std::int32_t longest;  ///< A longer row is in no slice.
  std::int32_t warps;
  std::int32_t value_bytes;

  std::int32_t height() const { return warp_size * width; }
};

struct Slice {
  std::int64_t first_step = 0;
  std::int32_t steps = 0;
  std::int64_t first_index = 0;  ///< The first step among the slices of this encoding.
  std::int32_t first_column = 0;
  Indices diagonals;
};

/// Cuts the rows that are too long for a slice into pieces, one for each warp.
void add_long_rows(const CsrPattern& matrix, const SliceShape& shape, Layout& layout) {
  Indices rows;
  for (std::int32_t row = 0; row < matrix.rows; ++row) {
    if (matrix.length(row) > shape.longest) {
      rows.push_back(row);
    }
  }
  // The warps of a work-group wait for each other, so they get rows of like length.
  std::ranges::stable_sort(rows, std::greater(),
                           [&](std::int32_t row) { return matrix.length(row); });
  Indices counts(rows.size());
  std::ranges::transform(rows, counts.begin(), [&](std::int32_t row) {
    return ceil_div(matrix.length(row), piece_entries);
  });
  const WarpTiles tiles(counts, 1, shape.warps);

  Indices pieces;
  Indices positions;
  for (std::int64_t tile = 0; tile < tiles.count(); ++tile) {
    const std::int32_t index = tiles.first_row(tile);
    const auto first_vector = static_cast<std::int32_t>(positions.size() / shape.width);
    std::int32_t finished_row = none;
    if (index < std::ssize(rows) && tiles.start_of(index) <= tile) {
      const std::int32_t row = rows[index];
      const std::int64_t begin =
          matrix.starts[row] + (tile - tiles.start_of(index)) * piece_entries;
      const std::int64_t end =
          std::min<std::int64_t>(begin + piece_entries, matrix.starts[row + 1]);
      for (std::int64_t entry = begin; entry < end; ++entry) {
        positions.push_back(static_cast<std::int32_t>(entry));
      }
      positions.resize(round_up(positions.size(), shape.width), Reordering::padding);
      finished_row = end == matrix.starts[row + 1] ? row : none;
    }
    pieces.insert(pieces.end(),
                  {first_vector, static_cast<std::int32_t>(positions.size() / shape.width),
                   finished_row, tiles.joins(tile)});
  }
  Indices columns(positions.size());
  std::ranges::transform(positions, columns.begin(), [&](std::int32_t entry) {
    return entry == Reordering::padding ? none : matrix.columns[entry];
  });
  layout.tables["pieces"] = Array(std::move(pieces));
  layout.tables["piece_columns"] = Array(std::move(columns));
  layout.reorderings["piece_values"] = {"Ax", Array(std::move(positions))};
  tiles.describe(layout, rows);
}

class SliceBuilder {
 public:
  /// `may_share` says whether one value may stand for a whole diagonal, and is asked only if
  /// needed.
  SliceBuilder(const CsrPattern& matrix, const SliceShape& shape,
               const std::function<bool()>& may_share)
      : matrix_(matrix),
        shape_(shape),
        window_(std::max(shape.sigma, shape.height())),
        slices_(ceil_div(matrix.rows, shape.height())),
        rows_(slices_.size() * shape.height(), none) {
    parallel_ranges(matrix.rows, window_,
                    [&](std::size_t begin, std::size_t end) { order_window(begin, end); });
    parallel_each(slices_.size(), slices_per_task,
                  std::bind_front(&SliceBuilder::choose_encoding, this));
    shares_diagonals_ =
        std::ranges::count(slices_, by_diagonals, &Slice::first_column) > 0 && may_share();
    allocate();
    parallel_each(slices_.size(), slices_per_task, std::bind_front(&SliceBuilder::fill, this));
  }

  /// Moves the arrays to `layout`. Without `lists_rows`, lanes take the rows in order, unlisted.
  void move_into(Layout& layout, bool lists_rows) {
    Indices headers;
    for (const Slice& slice : slices_) {
      headers.insert(headers.end(),
                     {static_cast<std::int32_t>(slice.first_step), slice.steps,
                      static_cast<std::int32_t>(slice.first_index), slice.first_column});
    }
    std::vector<std::uint16_t> window_rows(lists_rows ? rows_.size() : 0);
    for (std::size_t lane = 0; lane < window_rows.size(); ++lane) {
      window_rows[lane] = rows_[lane] == none ? no_offset : rows_[lane] % window_;
    }
    layout.dimensions.insert({{"slices", slices_.size()},
                              {"listed_rows", window_rows.size()},
                              {"shares_diagonals", shares_diagonals_}});
    layout.tables.insert({{"slice_headers", Array(std::move(headers))},
                          {"window_rows", Array(std::move(window_rows))},
                          {"offsets", Array(std::move(offsets_))},
                          {"columns", Array(std::move(columns_))},
                          {"diagonals", Array(std::move(diagonals_))},
                          {"diagonal_masks", Array(std::move(masks_))}});
    layout.reorderings["slice_values"] = {"Ax", Array(std::move(positions_))};
    layout.reorderings["diagonal_values"] = {"Ax", Array(std::move(diagonal_positions_))};
  }

 private:
  std::span<const std::int32_t> columns_of(std::int32_t row) const {
    return row == none ? matrix_.columns.first(0) : matrix_.columns_of(row);
  }

  std::span<const std::int32_t> rows_of(std::size_t slice) const {
    return std::span(rows_).subspan(slice * shape_.height(), shape_.height());
  }

  void order_window(std::size_t begin, std::size_t end) {
    for (auto row = static_cast<std::int32_t>(begin); row < static_cast<std::int32_t>(end); ++row) {
      rows_[row] = matrix_.length(row) > 0 && matrix_.length(row) <= shape_.longest ? row : none;
    }
    if (window_ > shape_.height()) {
      std::ranges::stable_sort(std::span(rows_).subspan(begin, end - begin), std::greater(),
                               [&](std::int32_t row) { return columns_of(row).size(); });
    }
  }

  /// Lists the diagonals on which the rows have entries, or nothing if there are over `most`.
  Indices diagonals_of(std::span<const std::int32_t> rows, std::size_t most) const {
    Indices all;
    Indices own;
    Indices merged;
    for (const std::int32_t row : rows) {
      own.clear();
      merged.clear();
      std::ranges::transform(columns_of(row), std::back_inserter(own),
                             [&](std::int32_t column) { return column - row; });
      std::ranges::set_union(all, own, std::back_inserter(merged));
      if (merged.size() > most) {
        return {};
      }
      std::swap(all, merged);
    }
    return all;
  }

  void choose_encoding(std::size_t index) {
    Slice& slice = slices_[index];
    std::int32_t least = matrix_.cols;
    std::int32_t most = 0;
    for (const std::int32_t row : rows_of(index)) {
      if (const auto columns = columns_of(row); !columns.empty()) {
        slice.steps = std::max(slice.steps, matrix_.length(row));
        least = std::min(least, columns.front());
        most = std::max(most, columns.back());
      }
    }
    slice.first_column = most - least < no_offset ? std::min(least, most) : by_columns;
    const std::size_t step_bytes =
        std::int64_t{shape_.height()} *
        (shape_.value_bytes + (slice.first_column == by_columns ? 4 : 2));
    const std::size_t diagonal_bytes =
        shape_.height() * shape_.value_bytes + 4 * (1 + shape_.width);
    slice.diagonals = diagonals_of(rows_of(index), slice.steps * step_bytes / diagonal_bytes);
    if (!slice.diagonals.empty()) {
      slice.steps = static_cast<std::int32_t>(slice.diagonals.size());
      slice.first_column = by_diagonals;
    }
  }

  void allocate() {
    std::int64_t steps = 0;
    std::int64_t own_steps = 0;  // These steps have a value for each lane.
    std::map<std::int32_t, std::int64_t> steps_by_encoding;
    for (Slice& slice : slices_) {
      std::int64_t& alike = steps_by_encoding[std::min(slice.first_column, 0)];
      steps += slice.steps;
      slice.first_step = std::exchange(own_steps, own_steps + (is_shared(slice) ? 0 : slice.steps));
      slice.first_index = std::exchange(alike, alike + slice.steps);
    }
    require_modest_padding(steps * shape_.height(), matrix_.nnz());
    positions_.assign(own_steps * shape_.height(), Reordering::padding);
    offsets_.assign(steps_by_encoding[0] * shape_.height(), no_offset);
    columns_.assign(steps_by_encoding[by_columns] * shape_.height(), none);
    diagonals_.resize(steps_by_encoding[by_diagonals]);
    masks_.resize(diagonals_.size() * shape_.width);
    diagonal_positions_.resize(shares_diagonals_ ? diagonals_.size() : 0);
  }

  bool is_shared(const Slice& slice) const {
    return shares_diagonals_ && slice.first_column == by_diagonals;
  }

  void fill(std::size_t index) {
    const Slice& slice = slices_[index];
    if (slice.first_column == by_diagonals) {
      std::ranges::copy(slice.diagonals, diagonals_.begin() + slice.first_index);
    }
    for (std::int32_t place = 0; place < shape_.height(); ++place) {
      // A lane's rows are a warp apart, so that neighbouring lanes have neighbouring rows.
      const std::int32_t lane = place % warp_size;
      const std::int32_t part = place / warp_size;
      const auto slot = [&](std::int64_t step) {
        return (step * warp_size + lane) * shape_.width + part;
      };
      const std::int32_t row = rows_of(index)[place];
      std::int64_t step = 0;
      for (const std::int32_t& column : columns_of(row)) {
        if (slice.first_column == by_diagonals) {
          while (slice.diagonals[step] != column - row) {
            ++step;
          }
          masks_[(slice.first_index + step) * shape_.width + part] |= 1U << lane;
        } else if (slice.first_column == by_columns) {
          columns_[slot(slice.first_index + step)] = column;
        } else {
          offsets_[slot(slice.first_index + step)] = column - slice.first_column;
        }
        (is_shared(slice) ? diagonal_positions_[slice.first_index + step]
                          : positions_[slot(slice.first_step + step)]) =
            static_cast<std::int32_t>(&column - matrix_.columns.data());
        ++step;
      }
    }
  }

  const CsrPattern& matrix_;
  SliceShape shape_;
  std::int32_t window_;
  std::vector<Slice> slices_;
  Indices rows_;  ///< The row of each lane of each slice.
  bool shares_diagonals_ = false;
  Indices positions_;
  Indices diagonal_positions_;
  std::vector<std::uint16_t> offsets_;
  Indices columns_;
  Indices diagonals_;
  std::vector<std::uint32_t> masks_;
};

}  // namespace

Layout make_sliced(const LayoutInput& input) {
  const CsrPattern matrix(input);
  const SliceShape shape{input.parameter("width", 1, 16), input.parameter("sigma", 1, 1 << 15),
                         input.parameter("longest", 1, max_index), input.parameter("warps", 1, 32),
                         input.value_bytes()};
  if (shape.sigma > 1 && shape.sigma % shape.height() != 0) {
    refuse("found sigma = {}, expected 1 or a multiple of {}", shape.sigma, shape.height());
  }
  Layout layout;
  add_long_rows(matrix, shape, layout);
  const bool has_one_value = share_one_value(input, layout);
  SliceBuilder(matrix, shape, [&] {
    return !has_one_value && input.rely_on(property::constant_diagonals, layout);
  }).move_into(layout, shape.sigma > shape.height() || layout.dimensions.at("tiles") > 0);
  shrink_values(input, layout);
  return layout;
}

}  // namespace clsweep
