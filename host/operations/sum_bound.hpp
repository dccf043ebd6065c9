// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cmath>

#include "operations/operands.hpp"
#include "operations/precision.hpp"

namespace clsweep {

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

}  // namespace clsweep
