// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/boeing_header.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "arrays/excerpt.hpp"
#include "sparse/fields.hpp"
#include "sparse/words.hpp"
#include "support/arithmetic.hpp"
#include "support/text.hpp"

namespace clsweep {
namespace {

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

}  // namespace

bool starts_like_boeing(std::string_view head) {
  return filled_lines_before_counts(head).has_value();
}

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

}  // namespace clsweep
