// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/case.hpp"

namespace clsweep {

struct Comparison {
  /// The largest error over its bound. The ratio is infinite for a stray NaN or a bound of 0.
  double error_ratio = 0;
  double max_error = 0;
  /// Names the first element beyond its bound, if there is one.
  std::optional<std::string> fault;
};

Comparison compare(std::string_view name, const Array& output, const Expectation& expectation);

/// Returns the positions of the elements that have a finite bound and lie within it.
std::vector<std::size_t> right_elements(const Array& output, const Expectation& expectation);

bool have_same_bytes(const Array& one, const Array& other);

}  // namespace clsweep
