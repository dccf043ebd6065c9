// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <string_view>

#include "sparse/csr.hpp"
#include "sparse/text_reader.hpp"

namespace clsweep {

/// True if `head` starts with three counts between commas. Unlike in a CSV file, the next line has
/// no comma.
bool starts_like_smtx(std::string_view head);

/// Reads the Deep Learning Matrix Collection's format to its end: "rows, columns, entries", the row
/// pointers and the 0-based columns. It has no values, so every entry is 1.
Csr read_smtx(TextReader& text);

}  // namespace clsweep
