// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cmath>
#include <limits>

#include "arrays/array.hpp"

namespace clsweep {

/// What error bounds need to know of a floating-point type.
struct Precision {
  double unit_roundoff;
  double smallest_normal;
  double largest;
  double largest_exact_integer;  ///< The type holds every integer up to this value.

  /// Returns the largest relative error after so many roundings.
  double growth(double roundings) const {
    return std::expm1(roundings * std::log1p(unit_roundoff));
  }
};

template <typename Real>
constexpr Precision precision_of() {
  using Limits = std::numeric_limits<Real>;
  return {Limits::epsilon() / 2, Limits::min(), Limits::max(), 2 / Limits::epsilon()};
}

constexpr Precision precision_of(ElementType type) {
  return type == ElementType::f32 ? precision_of<float>() : precision_of<double>();
}

}  // namespace clsweep
