// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <string_view>
#include <vector>

#include "arrays/array.hpp"
#include "sparse/csr.hpp"
#include "sparse/text_reader.hpp"

// Two formats list the arrays of a CSR matrix as words on any lines. Every vector grows with the
// words that arrive, never by a count that the file claims.

namespace clsweep {

/// Reads OpenDwarfs CSR text to its end: the number of matrices, then for each its rows, columns
/// and entries, four statistics, the row pointers, the 0-based columns and the values.
std::vector<Csr> read_opendwarfs(TextReader& text, ElementType precision);

/// Whether `head`, as TextReader::head() gives it, is OpenDwarfs text or can be its start.
bool starts_like_opendwarfs(std::string_view head);

/// True if `head` starts with three counts between commas. Unlike in a CSV file, the next line has
/// no comma.
bool starts_like_smtx(std::string_view head);

/// Reads the Deep Learning Matrix Collection's format to its end: "rows, columns, entries", the row
/// pointers and the 0-based columns. It has no values, so every entry is 1.
Csr read_smtx(TextReader& text);

}  // namespace clsweep
