// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

namespace clsweep {

/// IEEE 754's binary16, which C++20 lacks.
class Half {
 public:
  Half() = default;

  /// Rounds to the nearest, and ties to even.
  explicit Half(double value) : bits_(std::signbit(value) ? sign : 0) {
    const double magnitude = std::abs(value);
    if (!(magnitude < 0x1p16)) {
      bits_ |= std::isnan(value) ? infinity | 0x200 : infinity;
      return;
    }
    // The leading 1 of a normal number, and a carry from rounding, add to the exponent's field.
    const int exponent = magnitude < 0x1p-14 ? -14 : std::ilogb(magnitude);
    bits_ |= ((exponent + 14) << 10) + std::lrint(std::ldexp(magnitude, 10 - exponent));
  }

  operator double() const {
    const int exponent = (bits_ & infinity) >> 10;
    const int fraction = bits_ & 0x3ff;
    double magnitude =
        std::ldexp(fraction + (exponent > 0 ? 0x400 : 0), std::max(exponent, 1) - 25);
    if ((bits_ & infinity) == infinity) {
      magnitude = fraction == 0 ? std::numeric_limits<double>::infinity() : std::nan("");
    }
    return (bits_ & sign) != 0 ? -magnitude : magnitude;
  }

 private:
  static constexpr std::uint16_t sign = 0x8000;
  static constexpr std::uint16_t infinity = 0x7c00;

  std::uint16_t bits_ = 0;
};

}  // namespace clsweep
