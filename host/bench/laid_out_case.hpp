// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string>

#include "model/design.hpp"
#include "runtime/layouts/layout.hpp"

namespace clsweep {

/// A design's layouts applied to a case, kept for the next design that asks for the same.
struct LaidOutCase {
  std::string identity;
  Integers dimensions;
  std::optional<Schedule> schedule;
  std::map<ValueKind, Arrays> arrays;  ///< The tables, and each value set's reordered operands.
  double time_ms = 0;  ///< For the structure and one value set, as a user's program would pay.
  std::uint64_t bytes = 0;
};

/// Equal for designs that lay the case out alike.
std::string layout_identity(const Design& design, const Case& problem);

LaidOutCase lay_out(const Design& design, const Case& problem);

}  // namespace clsweep
