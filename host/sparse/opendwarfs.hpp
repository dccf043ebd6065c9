// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <vector>

#include "arrays/array.hpp"
#include "sparse/csr.hpp"
#include "sparse/text_reader.hpp"

namespace clsweep {

/// Reads OpenDwarfs CSR text to its end: the number of matrices, then for each its rows, columns
/// and entries, four statistics, the row pointers, the 0-based columns and the values.
std::vector<Csr> read_opendwarfs(TextReader& text, ElementType precision);

/// Whether `head`, as TextReader::head() gives it, is OpenDwarfs text or can be its start.
bool starts_like_opendwarfs(std::string_view head);

}  // namespace clsweep
