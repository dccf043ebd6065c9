// SPDX-License-Identifier: BSD-3-Clause
#include "runtime/layouts/hybrid_bands.hpp"

#include <algorithm>
#include <set>

#include "model/properties.hpp"
#include "support/arithmetic.hpp"
#include "support/parallel.hpp"

namespace clsweep {
namespace {

/// Whether each of the `lanes` rows from `top` on continues the band that starts in the row
/// `model`.
bool repeats(const CsrPattern& matrix, std::int32_t model, std::int32_t top, std::int32_t lanes) {
  const std::int32_t length = matrix.length(model);
  return length > 0 &&
         matrix.starts[top + lanes] - matrix.starts[top] == std::int64_t{lanes} * length &&
         // The last row is the likeliest to differ, so one of its entries is tested first.
         matrix.columns[matrix.starts[top + lanes] - 1] - (top + lanes - 1) ==
             matrix.columns[matrix.starts[model + 1] - 1] - model &&
         continue_diagonals(matrix.starts, matrix.columns, std::max(top, model + 1), top + lanes);
}

std::int32_t* write_slice(std::int32_t first_entry, std::int32_t length, std::int32_t lanes,
                          std::int32_t* positions) {
  for (std::int32_t step = 0; step < length; ++step) {
    for (std::int32_t lane = 0; lane < lanes; ++lane) {
      *positions++ = first_entry + lane * length + step;
    }
  }
  return positions;
}

/// One triangle must save at least this share of the bands' values, to pay for its many streams.
constexpr double least_saving = 0.3;
constexpr std::size_t most_diagonals = 64;

/// Takes the values of each band's first row.
Array first_rows_of(const CsrPattern& matrix, const std::vector<BlockBands>& blocks) {
  Indices positions;
  for (const BlockBands& block : blocks) {
    block.for_each([&](std::int32_t top, std::int32_t /*bottom*/, auto /*offsets*/) {
      for (std::int32_t entry = matrix.starts[top]; entry < matrix.starts[top + 1]; ++entry) {
        positions.push_back(entry);
      }
    });
  }
  return Array(std::move(positions));
}

/// The diagonals on and above the main one that the bands use, each stored whole.
class Triangle {
 public:
  Triangle(const CsrPattern& matrix, const std::vector<BlockBands>& blocks)
      // An odd number of cache lines keeps the diagonals out of each other's sets.
      : matrix_(matrix), blocks_(blocks), pitch_(round_up(std::size_t(matrix.rows), 32) + 16) {
    std::set<std::int32_t> found;
    for (const BlockBands& block : blocks) {
      for (std::size_t at = 0; at < block.offsets.size() && found.size() <= most_diagonals; ++at) {
        found.insert(std::abs(block.offsets[at]));
      }
    }
    distances_.assign(found.begin(), found.end());
  }

  bool saves_on(std::int64_t entries) const {
    return distances_.size() <= most_diagonals &&
           static_cast<double>(distances_.size() * pitch_) <=
               (1 - least_saving) * static_cast<double>(entries);
  }

  /// For each diagonal of each band, the place of its value in row 0. An entry below the main
  /// diagonal is read from its mirror image, which an earlier row has brought into the cache.
  Array starts() const {
    Indices starts;
    for (const BlockBands& block : blocks_) {
      for (const std::int32_t offset : block.offsets) {
        const auto diagonal =
            std::ranges::lower_bound(distances_, std::abs(offset)) - distances_.begin();
        starts.push_back(static_cast<std::int32_t>(diagonal * pitch_) + std::min(offset, 0));
      }
    }
    return Array(std::move(starts));
  }

  Reordering reordering() const {
    return {.operand = "Ax", .positions = positions(), .streams = distances_.size()};
  }

 private:
  Array positions() const {
    return written_array<std::int32_t>(
        distances_.size() * pitch_, [&](std::span<std::int32_t> all) {
          parallel_each(pitch_, 1 << 12, [&](std::size_t row) {
            const bool exists = row < static_cast<std::size_t>(matrix_.rows);
            std::int32_t entry = exists ? matrix_.starts[row + 1] - 1 : -1;
            const std::int32_t first = exists ? matrix_.starts[row] : 0;
            for (std::size_t diagonal = distances_.size(); diagonal-- > 0;) {
              const auto column = static_cast<std::int64_t>(row) + distances_[diagonal];
              while (entry >= first && matrix_.columns[entry] > column) {
                --entry;
              }
              const bool is_there = entry >= first && matrix_.columns[entry] == column;
              all[diagonal * pitch_ + row] = is_there ? entry : Reordering::padding;
            }
          });
        });
  }

  const CsrPattern& matrix_;
  const std::vector<BlockBands>& blocks_;
  std::size_t pitch_;
  Indices distances_;
};

}  // namespace

BlockBands find_bands(const CsrPattern& matrix, std::int32_t lanes, std::int32_t first_row,
                      std::int32_t end_row) {
  BlockBands found;
  for (std::int32_t top = first_row; top < end_row;) {
    std::int32_t bottom = top;
    while (end_row - bottom >= lanes && repeats(matrix, top, bottom, lanes)) {
      bottom += lanes;
    }
    if (bottom > top) {
      found.bands.insert(found.bands.end(), {top, bottom, matrix.length(top)});
      found.entries += matrix.starts[bottom] - matrix.starts[top];
      for (const std::int32_t column : matrix.columns_of(top)) {
        found.offsets.push_back(column - top);
      }
    }
    top = std::max(bottom, top + 1);
  }
  return found;
}

void take_bands(const CsrPattern& matrix, std::int32_t lanes, const BlockBands& found,
                bool have_own_values, OpenBlock& block) {
  found.for_each([&](std::int32_t top, std::int32_t bottom, auto /*offsets*/) {
    std::fill_n(&block.in_band[top - block.first_row], bottom - top, 1);
    for (std::int32_t row = top; row < bottom && have_own_values; row += lanes) {
      block.next_position =
          write_slice(matrix.starts[row], matrix.length(top), lanes, block.next_position);
    }
  });
}

BandForm share_diagonals(const LayoutInput& input, const CsrPattern& matrix,
                         const std::vector<BlockBands>& blocks, Layout& layout) {
  std::int64_t entries = 0;
  for (const BlockBands& block : blocks) {
    entries += layout.dimensions.at("value_bytes") > 0 ? block.entries : 0;
  }
  BandForm form = BandForm::own;
  Reordering& values = layout.reorderings["diagonal_values"] = {"Ax", Array(Indices{})};
  layout.tables["diagonal_starts"] = values.positions;
  if (entries > 0 && input.rely_on(property::constant_diagonals, layout)) {
    form = BandForm::constant;
    values.positions = first_rows_of(matrix, blocks);
  } else if (const Triangle triangle(matrix, blocks); entries > 0 && triangle.saves_on(entries) &&
                                                      input.rely_on(property::symmetric, layout)) {
    form = BandForm::mirrored;
    values = triangle.reordering();
    layout.tables["diagonal_starts"] = triangle.starts();
  }
  layout.dimensions["band_form"] = static_cast<std::int64_t>(form);
  return form;
}

}  // namespace clsweep
