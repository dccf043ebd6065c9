// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include "arrays/array.hpp"
#include "sparse/csr.hpp"
#include "sparse/text_reader.hpp"

namespace clsweep {

/// True if `head` has a line of counts and then a line of a type and sizes, below a title.
bool starts_like_boeing(std::string_view head);

/// Reads a Rutherford-Boeing or Harwell-Boeing file to its end. Symmetries are expanded, elements
/// assembled, and right-hand sides passed over.
Csr read_rutherford_boeing(TextReader& text, ElementType precision);

}  // namespace clsweep
