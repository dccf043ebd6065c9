// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <cstdint>
#include <string_view>

#include "sparse/csr.hpp"
#include "sparse/fields.hpp"
#include "sparse/text_reader.hpp"

// The arrays of a CSR matrix as words on any lines, which OpenDwarfs text and .smtx share. Every
// vector grows with the words that arrive, never by a count that the file claims. Faults are thrown
// as a Mismatch.

namespace clsweep {

/// `what` names the word for a message, as in "a value".
std::string_view next_word(TextReader& text, std::string_view what);

std::int32_t next_whole_number(TextReader& text, const WholeRange& range);

/// These two functions fill a matrix whose counts of rows and columns are set.
void read_row_pointers(TextReader& text, Csr& matrix, std::int32_t entries);
void read_column_indices(TextReader& text, Csr& matrix);

}  // namespace clsweep
