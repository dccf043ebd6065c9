// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/csr_text.hpp"

#include <fmt/core.h>

namespace clsweep {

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

}  // namespace clsweep
