// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/rutherford_boeing.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "arrays/excerpt.hpp"
#include "sparse/assemble.hpp"
#include "sparse/boeing_header.hpp"
#include "sparse/fortran_fields.hpp"
#include "sparse/limits.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"

namespace clsweep {
namespace {

class BoeingParser {
 public:
  BoeingParser(TextReader& text, ElementType precision)
      : text_(text), precision_(precision), header_(read_boeing_header(text)) {}

  Csr matrix() {
    const std::int64_t diagonal = std::min(header_.indices, header_.rows);
    const std::int64_t listed = header_.indices;
    require_capacity(text_.name(), header_.rows,
                     mirrored() && !header_.elemental ? 2 * listed - diagonal : listed);
    read_pointers();
    read_indices();
    std::vector<Triplets> blocks = header_.elemental ? element_entries() : column_entries();
    starts_ = std::vector<std::int32_t>();
    indices_ = std::vector<std::int32_t>();
    read_to_end();
    if (mirrored()) {
      mirror(blocks);
    }
    Csr result = assemble_blocks(header_.rows, header_.elemental ? header_.rows : header_.lists,
                                 std::move(blocks));
    if (header_.elemental && header_.pattern) {  // Elements overlap by design.
      for (double& value : result.values) {
        value = (value > 0 ? 1 : 0) - (value < 0 ? 1 : 0);
      }
    }
    require_fitting_sums(text_.name(), result, precision_, 1);
    return result;
  }

 private:
  bool mirrored() const { return header_.symmetry != Symmetry::general; }

  void read_pointers() {
    const std::int64_t end = std::int64_t{header_.indices} + 1;
    FortranFields fields(text_, header_.pointer_format, std::int64_t{header_.lists} + 1,
                         "pointers");
    starts_.push_back(fields.whole_number({"a first pointer", 1, 1}) - 1);
    for (std::int32_t list = 0; list < header_.lists; ++list) {
      const WholeRange range = list + 1 < header_.lists
                                   ? WholeRange{"a pointer", starts_.back() + 1, end}
                                   : WholeRange{"a last pointer", end, end};
      starts_.push_back(fields.whole_number(range) - 1);
    }
    if (starts_.back() != header_.indices) {
      throw Mismatch{fmt::format("an entry count of {}", header_.indices),
                     "0 in a matrix of no columns"};
    }
  }

  void read_indices() {
    FortranFields fields(text_, header_.index_format, header_.indices, "row indices");
    for (std::int32_t entry = 0; entry < header_.indices; ++entry) {
      indices_.push_back(fields.whole_number({"a row index", 1, header_.rows}) - 1);
    }
  }

  Triplet entry_at(std::int32_t row, std::int32_t col, FortranFields& values) const {
    const double value = header_.pattern ? 1 : values.value(precision_);
    if (header_.symmetry == Symmetry::skew && row == col && value != 0) {
      throw Mismatch{fmt::format("the value {} on the diagonal of row {}", value, row + 1),
                     "0, as the type is skew-symmetric"};
    }
    return {row, col, value};
  }

  std::vector<Triplets> column_entries() {
    FortranFields values(text_, header_.value_format, header_.indices, "values");
    TripletBlocks entries;
    for (std::int32_t col = 0; col < header_.lists; ++col) {
      for (std::int32_t entry = starts_[col]; entry < starts_[col + 1]; ++entry) {
        entries.add(entry_at(indices_[entry], col, values));
      }
    }
    return entries.take();
  }

  /// An element lists each column from its top, or with a symmetry from the diagonal down.
  std::vector<Triplets> element_entries() {
    const std::int32_t skipped_diagonal = header_.symmetry == Symmetry::skew ? 1 : 0;
    FortranFields values(text_, header_.value_format, checked_element_values(), "values");
    TripletBlocks entries;
    for (std::int32_t element = 0; element < header_.lists; ++element) {
      const std::int32_t end = starts_[element + 1];
      for (std::int32_t col = starts_[element]; col < end; ++col) {
        for (auto row = mirrored() ? col + skipped_diagonal : starts_[element]; row < end; ++row) {
          entries.add(entry_at(indices_[row], indices_[col], values));
        }
      }
    }
    return entries.take();
  }

  std::int64_t checked_element_values() const {
    std::int64_t full = 0;
    for (std::int32_t element = 0; element < header_.lists; ++element) {
      const std::int64_t order = starts_[element + 1] - starts_[element];
      full += order * order;
    }
    require_capacity(text_.name(), header_.rows, full);
    const std::int64_t diagonal = header_.symmetry == Symmetry::skew ? 0 : header_.indices;
    const std::int64_t listed = mirrored() ? (full - header_.indices) / 2 + diagonal : full;
    if (!header_.pattern && listed != header_.element_values) {
      throw Mismatch{fmt::format("elements of {} values", listed),
                     fmt::format("the {} that the header declares", header_.element_values)};
    }
    return listed;
  }

  /// The rest of the file is read too, because a compressed file has its checksum at the end.
  void read_to_end() {
    while (header_.has_right_hand_sides && !text_.whole_line().empty()) {
    }
    if (const std::string_view extra = text_.filled_line(); !extra.empty()) {
      throw Mismatch{excerpt(trimmed(extra)),
                     header_.pattern ? "the end of the file after the indices of a pattern"
                                     : "the end of the file after the values"};
    }
  }

  void mirror(std::vector<Triplets>& blocks) const {
    const auto pair =
        header_.elemental ? std::nullopt : first_mirrored_pair({blocks.begin(), blocks.end()});
    if (pair) {
      refuse(
          "{0}: found both entry ({1}, {2}) and ({2}, {1}), expected one triangle of a symmetric "
          "matrix (for both triangles, the type's second letter must be u)",
          text_.name(), pair->row + 1, pair->col + 1);
    }
    std::int64_t entries = 0;
    for (std::size_t block = 0, listed = blocks.size(); block < listed; ++block) {
      blocks.push_back(mirror_images(blocks[block], header_.symmetry));
      entries += std::ssize(blocks[block]) + std::ssize(blocks.back());
    }
    require_32_bit_count(text_.name(), entries);
  }

  TextReader& text_;
  ElementType precision_;
  BoeingHeader header_;
  std::vector<std::int32_t> starts_;
  std::vector<std::int32_t> indices_;
};

}  // namespace

Csr read_rutherford_boeing(TextReader& text, ElementType precision) {
  try {
    return BoeingParser(text, precision).matrix();
  } catch (const Mismatch& mismatch) {
    text.fail(mismatch.found, mismatch.expected);
  }
}

}  // namespace clsweep
