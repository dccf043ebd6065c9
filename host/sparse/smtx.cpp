// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/smtx.hpp"

#include "arrays/excerpt.hpp"
#include "sparse/assemble.hpp"
#include "sparse/csr_text.hpp"
#include "sparse/fields.hpp"
#include "sparse/limits.hpp"
#include "sparse/words.hpp"
#include "support/arithmetic.hpp"

namespace clsweep {
namespace {

Words smtx_sizes_in(std::string_view line) {
  return words_of(line, ", \t\n");
}

Csr parse_smtx(TextReader& text) {
  const std::string_view line = text.filled_line();
  const Words sizes = smtx_sizes_in(line);
  if (sizes.size() != 3) {
    throw Mismatch{excerpt(trimmed(line)), "the counts of rows, columns and entries"};
  }
  Csr matrix;
  matrix.rows = whole_number_in(sizes[0], {"a row count", 0, max_index});
  matrix.cols = whole_number_in(sizes[1], {"a column count", 0, max_index});
  const std::int32_t entries = whole_number_in(sizes[2], {"an entry count", 0, max_index});
  require_capacity(text.place(), matrix.rows, entries);
  read_row_pointers(text, matrix, entries);
  read_column_indices(text, matrix);
  if (const std::string_view extra = text.word(); !extra.empty()) {
    throw Mismatch{excerpt(extra), "the end of the file after the column indices"};
  }
  matrix.values.assign(matrix.columns.size(), 1);
  sort_and_sum(matrix);
  return matrix;
}

}  // namespace

bool starts_like_smtx(std::string_view head) {
  const Words lines = filled_lines_of(head);
  if (lines.empty() || lines[0].find(',') == std::string_view::npos) {
    return false;
  }
  const Words sizes = smtx_sizes_in(lines[0]);
  return sizes.size() == 3 && all_numbers(sizes) &&
         (lines.size() == 1 || (is_digit(lines[1][0]) && lines[1].find(',') == std::string::npos));
}

Csr read_smtx(TextReader& text) {
  try {
    return parse_smtx(text);
  } catch (const Mismatch& mismatch) {
    text.fail(mismatch.found, mismatch.expected + " (the file is read as .smtx)");
  }
}

}  // namespace clsweep
