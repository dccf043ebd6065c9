// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <vector>

#include "arrays/array.hpp"
#include "arrays/source.hpp"
#include "sparse/csr.hpp"

namespace clsweep {

/// Tells the text formats apart and reads `source` to its end. The refusal of a file in none of
/// them says what it looks like.
std::vector<Csr> read_text(Source& source, ElementType precision);

/// The same for a dense operand, which must be Matrix Market. Taken for an edge list, a plain table
/// would give wrong values.
Csr read_dense_text(Source& source, ElementType precision);

/// True if the plain text `head` starts like Rutherford-Boeing, .smtx or an edge list.
bool starts_like_published_text(std::string_view head);

}  // namespace clsweep
