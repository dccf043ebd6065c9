// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/csr_text.hpp"

#include <fmt/core.h>

#include "arrays/excerpt.hpp"
#include "sparse/assemble.hpp"
#include "sparse/fields.hpp"
#include "sparse/limits.hpp"
#include "sparse/words.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"

namespace clsweep {
namespace {

/// `what` names the word for a message, as in "a value".
std::string_view next_word(TextReader& text, std::string_view what) {
  const std::string_view found = text.word();
  if (found.empty()) {
    throw Mismatch{"the end of the file", std::string(what)};
  }
  return found;
}

std::int32_t next_whole_number(TextReader& text, const WholeRange& range) {
  return whole_number_in(next_word(text, range.what), range);
}

void read_row_pointers(TextReader& text, Csr& matrix, std::int32_t entries) {
  next_whole_number(text, {"a first row pointer", 0, 0});
  for (std::int32_t row = 0; row + 1 < matrix.rows; ++row) {
    matrix.row_starts.push_back(next_whole_number(text, {"a row pointer", matrix.nnz(), entries}));
  }
  if (matrix.rows > 0) {
    matrix.row_starts.push_back(next_whole_number(text, {"a last row pointer", entries, entries}));
  } else if (entries > 0) {
    throw Mismatch{fmt::format("an entry count of {}", entries), "0 in a matrix of no rows"};
  }
}

void read_column_indices(TextReader& text, Csr& matrix) {
  for (std::int32_t entry = 0; entry < matrix.nnz(); ++entry) {
    matrix.columns.push_back(next_whole_number(text, {"a column index", 0, matrix.cols - 1}));
  }
}

/// Any text that starts with a number may be mistaken for OpenDwarfs text, so `format_confirmed`
/// is set only once the row pointers have been read.
Csr parse_opendwarfs_matrix(TextReader& text, ElementType precision, bool& format_confirmed) {
  Csr matrix;
  matrix.rows = next_whole_number(text, {"a row count", 0, max_index});
  matrix.cols = next_whole_number(text, {"a column count", 0, max_index});
  const std::int32_t entries = next_whole_number(text, {"an entry count", 0, max_index});
  require_capacity(text.place(), matrix.rows, entries);
  // The statistics only inform, and may be NaN for an empty matrix.
  for (const char* what : {"the density in ppm", "the density in percent", "the mean row length",
                           "the deviation of the row length"}) {
    if (const std::string_view found = next_word(text, what); !parse_number(found)) {
      throw Mismatch{excerpt(found), fmt::format("a number for {}", what)};
    }
  }
  read_row_pointers(text, matrix, entries);
  format_confirmed = true;
  read_column_indices(text, matrix);
  matrix.values.reserve(matrix.columns.size());
  for (std::int32_t entry = 0; entry < entries; ++entry) {
    matrix.values.push_back(value_in(next_word(text, "a value"), precision));
  }
  sort_and_sum(matrix);
  if (matrix.nnz() < entries) {
    require_fitting_sums(text.name(), matrix, precision, 0);
  }
  return matrix;
}

std::vector<Csr> parse_opendwarfs(TextReader& text, ElementType precision, bool& format_confirmed) {
  const std::int32_t count = next_whole_number(text, {"a matrix count", 1, max_index});
  std::vector<Csr> matrices;
  while (std::ssize(matrices) < count) {
    matrices.push_back(parse_opendwarfs_matrix(text, precision, format_confirmed));
  }
  if (const std::string_view extra = text.word(); !extra.empty()) {
    throw Mismatch{excerpt(extra), fmt::format("the end of the file after matrix {}", count)};
  }
  return matrices;
}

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

std::vector<Csr> read_opendwarfs(TextReader& text, ElementType precision) {
  bool format_confirmed = false;
  try {
    return parse_opendwarfs(text, precision, format_confirmed);
  } catch (const Mismatch& mismatch) {
    constexpr std::string_view guess =
        " (without a %%MatrixMarket banner, the file is read as OpenDwarfs CSR text)";
    text.fail(mismatch.found,
              fmt::format("{}{}", mismatch.expected, format_confirmed ? "" : guess));
  }
}

bool starts_like_opendwarfs(std::string_view head) {
  const bool cut = head.size() == TextReader::head_bytes;
  const auto source = open_bytes("", cut ? head.substr(0, head.find_last_of(" \t\n") + 1) : head);
  TextReader text(*source);
  try {
    bool format_confirmed = false;
    parse_opendwarfs(text, ElementType::f64, format_confirmed);
    return true;
  } catch (const Mismatch& mismatch) {
    return cut && mismatch.found == "the end of the file";
  } catch (const Refusal&) {
    return false;
  }
}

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
