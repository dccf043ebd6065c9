// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <limits>
#include <string>

#include "arrays/array.hpp"

namespace clsweep {

/// The least magnitude that becomes infinite in `precision`. For f32 it is half a step above the
/// largest float, so that this float's usual spelling, 3.4028235e38, still fits.
constexpr double overflow_threshold(ElementType precision) {
  return precision == ElementType::f32 ? 0x1.ffffffp127 : std::numeric_limits<double>::infinity();
}

/// NaN fits no precision.
constexpr bool fits(double value, ElementType precision) {
  return value < overflow_threshold(precision) && value > -overflow_threshold(precision);
}

/// Words the expectation in the message about a value that does not fit.
inline std::string fitting_value(ElementType precision) {
  return precision == ElementType::f32
             ? "a finite value that f32 can hold (up to 3.4e38; f64 holds more)"
             : "a finite value that f64 can hold (up to 1.8e308)";
}

}  // namespace clsweep
