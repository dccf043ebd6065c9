// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <vector>

#include "arrays/array.hpp"

namespace clsweep {

/// What an output must be after one application: within `bounds` of `values`. The values are f64 or
/// of the output's own type, and a value that is not finite must be matched exactly. The bounds are
/// f64, one for each element or one for all. An element with an infinite bound is not compared.
struct Expectation {
  Array values;
  Array bounds;
  bool has_nan = false;
  /// An array of structs is an array of words. This list has the type that starts at each word of
  /// one struct, and is empty for any other array.
  std::vector<ElementType> fields{};
  /// The relative error that each field may have, if `values` are themselves a kernel's results.
  std::vector<double> tolerances{};

  /// Sets `values` and `has_nan`.
  void expect(Array expected);

  /// Adds to the bounds what the `tolerances` allow around the values. `start` is null unless the
  /// output is also an operand.
  void widen_bounds(const Array* start);
};

/// Gives an output's elements, or the field that starts at each of them, as f64.
Array as_doubles(const Array& output, const std::vector<ElementType>& fields);

}  // namespace clsweep
