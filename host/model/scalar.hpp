// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "arrays/array.hpp"
#include "model/expression.hpp"

namespace clsweep {

/// Returns the array's first element. An integer beyond 63 bits becomes a real.
Value value_in(const Array& scalar);

/// Makes an array of one element. Refuses a value that `type` cannot hold, but may round a real.
Array scalar_of(const Value& value, ElementType type);

}  // namespace clsweep
