// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string>

#include "model/design.hpp"
#include "model/record.hpp"
#include "runtime/layouts/layout.hpp"

namespace clsweep {

/// A design's layouts applied to a case. The next design with the same layouts reuses the result.
struct LaidOutCase {
  std::string identity;
  Integers dimensions;
  std::map<ValueKind, Arrays> arrays;  ///< The tables, and each value set's reordered operands.
  Usage usage;                         ///< The layouts' cost goes into the record.
};

/// Returns a text that is equal for all designs that lay the case out alike.
std::string layout_identity(const Design& design, const Case& test_case);

LaidOutCase lay_out(const Design& design, const Case& test_case);

}  // namespace clsweep
