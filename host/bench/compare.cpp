// SPDX-License-Identifier: BSD-3-Clause
#include "bench/compare.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>

namespace clsweep {

Comparison compare(std::string_view name, const Array& output, const Expectation& expectation) {
  const auto expected = expectation.values.as<double>();
  const auto bounds = expectation.bounds.as<double>();
  const auto bound = [&](std::size_t index) { return bounds[bounds.size() > 1 ? index : 0]; };
  return visit_elements(output, [&](auto found) {
    Comparison result;
    std::size_t wrong = 0;
    std::size_t first = 0;
    for (std::size_t index = 0; index < expected.size(); ++index) {
      const double error = std::abs(static_cast<double>(found[index]) - expected[index]);
      const bool finite = std::isfinite(error);
      if (!(finite && error <= bound(index)) && wrong++ == 0) {
        first = index;
      }
      if (error != 0) {
        result.max_error = std::max(result.max_error, error);
        result.error_ratio = finite ? std::max(result.error_ratio, error / bound(index))
                                    : std::numeric_limits<double>::infinity();
      }
    }
    if (wrong > 0) {
      result.fault =
          fmt::format("{}[{}] is {}, expected {} within {:.3g}; {} of {} elements are wrong", name,
                      first, found[first], expected[first], bound(first), wrong, expected.size());
    }
    return result;
  });
}

}  // namespace clsweep
