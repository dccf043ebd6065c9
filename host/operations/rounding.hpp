// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "arrays/array.hpp"
#include "support/error.hpp"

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

/// Returns the largest factor, from 1 to 255, with which a sum of `terms` products stays exact.
inline std::uint32_t largest_exact_factor(ElementType precision, double terms) {
  const double largest_product = precision_of(precision).largest_exact_integer / terms;
  return static_cast<std::uint32_t>(std::clamp(std::sqrt(largest_product), 1.0, 255.0));
}

/// Refuses sums of `output` whose terms add up to more than the type holds.
inline void require_no_overflow(double magnitude, std::string_view output, ElementType type) {
  if (!(magnitude <= precision_of(type).largest)) {
    refuse("the terms of {} may add up to {:g} in absolute value, which overflows {}", output,
           magnitude, name_of(type));
  }
}

/// Bounds the error of a sum of `terms` products in any order, against a plain reference in f64.
class SumBound {
 public:
  SumBound(ElementType type, double terms) : type_(type), terms_(terms) {
    const double of_reference = precision_of(ElementType::f64).growth(terms);
    growth_ = (precision_of(type).growth(terms) + of_reference) * (1 + 2 * of_reference);
  }

  /// Returns the function that maps a factor to its magnitude in the sums for of(). A subnormal
  /// factor weighs more, since flushing it to zero loses its whole product.
  auto magnitude() const {
    return [tiny = precision_of(type_).smallest_normal, growth = growth_](double value) {
      return value != 0 && std::abs(value) < tiny ? std::abs(value) / growth : std::abs(value);
    };
  }

  /// Turns sums of magnitudes into bounds, and refuses a sum that may overflow.
  Array of(std::vector<double> magnitudes, std::string_view output) const {
    for (double& each : magnitudes) {
      require_no_overflow(each, output, type_);
      each = growth_ * each + (1 + growth_) * 2 * terms_ * precision_of(type_).smallest_normal;
    }
    return Array(std::move(magnitudes));
  }

 private:
  ElementType type_;
  double terms_;
  double growth_;
};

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
