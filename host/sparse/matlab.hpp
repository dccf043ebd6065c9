// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include "arrays/array.hpp"
#include "arrays/source.hpp"
#include "sparse/csr.hpp"

namespace clsweep {

/// True for a MAT-file of version 5 to 7.3. Consumes nothing.
bool is_matlab(Source& source);

/// Reads `source` to its end, and gives the variable that MatlabVariables chooses.
Csr read_matlab(Source& source, ElementType precision, std::string_view wanted = "");

}  // namespace clsweep
