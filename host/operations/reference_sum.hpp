// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

#include "operations/precision.hpp"

namespace clsweep {

/// Sums a start value and products of `Real`s in about twice the precision of a double (Ogita, Rump
/// and Oishi's Dot2), and bounds how far a correct kernel can be from the sum.
template <typename Real>
class ReferenceSum {
 public:
  static constexpr double largest_exact_integer = precision_of<Real>().largest_exact_integer;

  explicit ReferenceSum(double start) : sum_(start), magnitude_(std::abs(start)) {}

  void add_product(double left, double right) {
    const double product = left * right;
    const double total = sum_ + product;
    const double added = total - sum_;
    correction_ += (sum_ - (total - added)) + (product - added);
    if constexpr (sizeof(Real) == sizeof(double)) {  // Products of floats are exact already.
      correction_ += std::fma(left, right, -product);
    }
    sum_ = total;
    magnitude_ += std::abs(product);
    if (std::abs(left) < smallest_normal || std::abs(right) < smallest_normal) {
      flushable_ += std::abs(product);
    }
    ++terms_;
  }

  double value() const { return sum_ + correction_; }

  /// The sum of the terms' absolute values, which no partial sum exceeds.
  double magnitude() const { return magnitude_; }

  /// Returns a bound that holds for any order of summation, fused or not, and where subnormal
  /// numbers are flushed to zero. No term passes through more than terms + 1 roundings.
  double bound() const {
    const auto roundings = static_cast<double>(terms_ + 1);
    const double growth = precision_of<Real>().growth(roundings);
    const double underflow = flushable_ + 2 * roundings * smallest_normal;
    const double own_rounding = std::numeric_limits<double>::epsilon() * std::abs(value());
    return growth * magnitude_ + (1 + growth) * underflow + own_rounding;
  }

 private:
  static constexpr double smallest_normal = precision_of<Real>().smallest_normal;

  double sum_;
  double correction_ = 0;
  double magnitude_;
  double flushable_ = 0;
  std::int64_t terms_ = 0;
};

}  // namespace clsweep
