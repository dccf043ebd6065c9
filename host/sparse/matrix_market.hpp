// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include "arrays/array.hpp"
#include "sparse/csr.hpp"
#include "sparse/text_reader.hpp"

namespace clsweep {

/// Reads `text` to its end. Symmetries are expanded, duplicates summed and zeros kept.
Csr read_matrix_market(TextReader& text, ElementType precision);

}  // namespace clsweep
