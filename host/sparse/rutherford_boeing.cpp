// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/rutherford_boeing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

#include "arrays/excerpt.hpp"
#include "sparse/assemble.hpp"
#include "sparse/fields.hpp"
#include "sparse/fortran_fields.hpp"
#include "sparse/limits.hpp"
#include "sparse/symmetry.hpp"
#include "sparse/text_reader.hpp"
#include "sparse/words.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace clsweep {
namespace {

/// What the first lines of a Rutherford-Boeing or Harwell-Boeing file say.
struct BoeingHeader {
  bool pattern = false;
  bool elemental = false;  ///< a sum of small full matrices, each on a list of indices
  bool has_right_hand_sides = false;
  Symmetry symmetry = Symmetry::general;
  std::int32_t rows = 0;
  std::int32_t lists = 0;  ///< the count of columns, or of elements
  std::int32_t indices = 0;
  std::int32_t element_values = 0;
  FortranFormat pointer_format;
  FortranFormat index_format;
  FortranFormat value_format;
};

bool is_counts_line(std::string_view line) {
  const Words words = words_of(line);
  return words.size() >= 3 && words.size() <= 5 && all_numbers(words);
}

/// A wrong type passes, so that its message can say which types there are.
bool is_type_line(std::string_view line) {
  const std::string type = lower_case(std::string(line.substr(0, 3)));
  return line.size() > 3 && is_blank(line[3]) && !parse_number(type) &&
         std::all_of(type.begin(), type.end(), [](char c) { return c >= 'a' && c <= 'z'; }) &&
         is_counts_line(line.substr(3));
}

/// The title may be blank or hold anything, and notes may stand above it.
std::optional<std::size_t> filled_lines_before_counts(std::string_view head) {
  const Words lines = filled_lines_of(head);
  std::size_t titles = 0;
  for (std::size_t index = 0; index + 1 < lines.size() && titles <= 1; ++index) {
    if (is_counts_line(lines[index]) && is_type_line(lines[index + 1])) {
      return index;
    }
    titles += lines[index].starts_with('#') ? 0 : 1;
  }
  return std::nullopt;
}

std::string_view header_line(TextReader& text, std::string_view what) {
  const std::string_view line = text.filled_line();
  if (line.empty()) {
    throw Mismatch{"the end of the file", std::string(what)};
  }
  return line;
}

void parse_type(std::string_view word, BoeingHeader& header) {
  const std::string type = lower_case(std::string(word));
  const std::string found = fmt::format("the type {}", excerpt(word));
  if (type.starts_with('c')) {
    throw Mismatch{found + ", which has complex values", "real, integer or pattern entries"};
  }
  if (type.size() != 3 || type.find_first_of("ripq") != 0 || type.find_first_of("urshz", 1) != 1 ||
      type.find_first_of("ae", 2) != 2) {
    throw Mismatch{found, "r, i, p or q, then u, r, s, h or z, then a or e"};
  }
  header.pattern = type[0] == 'p' || type[0] == 'q';
  header.elemental = type[2] == 'e';
  if (type[1] == 's' || type[1] == 'h') {  // With real values, Hermitian means symmetric.
    header.symmetry = Symmetry::symmetric;
  } else if (type[1] == 'z') {
    header.symmetry = Symmetry::skew;
  }
  if (header.elemental && type[1] == 'r') {
    throw Mismatch{found + ", whose rectangular elements leave the matrix's shape unstated",
                   "square elements (assemble the matrix and save that)"};
  }
}

void parse_type_and_sizes(std::string_view line, BoeingHeader& header) {
  Fields fields(line);
  parse_type(fields.word(), header);
  header.rows = fields.whole_number({"a row count", 0, max_index});
  header.lists =
      fields.whole_number({header.elemental ? "an element count" : "a column count", 0, max_index});
  // The last pointer is one more.
  header.indices = fields.whole_number({"an entry count", 0, max_index - 1});
  if (header.elemental && !fields.at_line_end()) {
    header.element_values = fields.whole_number({"a count of values", 0, max_index});
  }
  if (!header.elemental && header.symmetry != Symmetry::general && header.rows != header.lists) {
    throw Mismatch{fmt::format("{} rows and {} columns", header.rows, header.lists),
                   "a square matrix, as the type declares a symmetry"};
  }
}

void parse_formats(std::string_view line, BoeingHeader& header) {
  const Words texts = format_texts_in(line);
  const bool has_values = !header.pattern && header.indices > 0;
  if (texts.size() < (has_values ? 3 : 2)) {
    throw Mismatch{excerpt(trimmed(line)),
                   has_values ? "the Fortran formats of the pointers, the indices and the values"
                              : "the Fortran formats of the pointers and the indices"};
  }
  header.pointer_format = parse_fortran_format(texts[0]);
  header.index_format = parse_fortran_format(texts[1]);
  if (has_values) {
    header.value_format = parse_fortran_format(texts[2]);
  }
}

/// Consumes everything up to the pointers.
BoeingHeader read_boeing_header(TextReader& text) {
  for (auto left = filled_lines_before_counts(text.head()).value_or(1); left > 0; --left) {
    text.filled_line();
  }
  BoeingHeader header;
  // The sizes say how many numbers follow, so only Harwell-Boeing's fifth count of lines matters.
  const Words counts = words_of(header_line(text, "the counts of lines"));
  header.has_right_hand_sides =
      counts.size() > 4 && whole_number_in(counts[4], {"a count of lines", 0, max_index}) > 0;
  parse_type_and_sizes(header_line(text, "the type and the sizes"), header);
  parse_formats(header_line(text, "the Fortran formats"), header);
  if (header.has_right_hand_sides) {
    header_line(text, "the type of the right-hand sides");
  }
  return header;
}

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

bool starts_like_boeing(std::string_view head) {
  return filled_lines_before_counts(head).has_value();
}

Csr read_rutherford_boeing(TextReader& text, ElementType precision) {
  try {
    return BoeingParser(text, precision).matrix();
  } catch (const Mismatch& mismatch) {
    text.fail(mismatch.found, mismatch.expected);
  }
}

}  // namespace clsweep
