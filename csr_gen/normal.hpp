// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <cmath>
#include <numbers>

#include "support/random.hpp"

namespace clsweep {

/// The natural logarithm of a positive number, to about 14 digits. std::log may round differently
/// in each C library, whereas IEEE 754 fixes the result of every operation here.
inline double portable_log(double x) {
  int exponent = 0;
  const double fraction = std::frexp(x, &exponent);
  // log(fraction) = 2 atanh(z) with |z| <= 1/3, so each term of the series gains a digit.
  const double z = (fraction - 1) / (fraction + 1);
  double series = 0;
  for (int odd = 33; odd > 0; odd -= 2) {
    series = series * (z * z) + 1.0 / odd;
  }
  return exponent * std::numbers::ln2 + 2 * z * series;
}

/// Draws a normal number of mean 0 and deviation 1, by Marsaglia's polar method.
inline double standard_normal(Random& random) {
  while (true) {
    const double x = random.signed_unit();
    const double y = random.signed_unit();
    const double radius_squared = x * x + y * y;
    if (radius_squared > 0 && radius_squared < 1) {
      return x * std::sqrt(-2 * portable_log(radius_squared) / radius_squared);
    }
  }
}

}  // namespace clsweep
