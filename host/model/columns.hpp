// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "arrays/array.hpp"

namespace clsweep {

/// Returns a list from scripts/clsweep/support/columns.json, which both languages read. The lists
/// `design`, `input`, `result`, `area` and `further` are the fixed columns of results.csv, in
/// order.
const std::vector<std::string>& listed_as(const std::string& role);

/// Names a dimension's column: rows, cols and nnz keep their names, and others become size_NAME.
std::string column_of(std::string_view dimension);

/// Spells a precision as records store it. `none` becomes an empty text.
std::string cell_of(ElementType precision);

}  // namespace clsweep
