// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/case.hpp"

namespace clsweep {

struct Comparison {
  /// The largest error as a share of its bound; infinite for a NaN or where no error is allowed.
  double error_ratio = 0;
  double max_error = 0;
  /// Names the first element beyond its bound, if there is one.
  std::optional<std::string> fault;
};

Comparison compare(std::string_view name, const Array& output, const Expectation& expectation);

/// The positions of the elements that are compared, and would pass.
std::vector<std::size_t> right_elements(const Array& output, const Expectation& expectation);

bool have_same_bytes(const Array& one, const Array& other);

}  // namespace clsweep
