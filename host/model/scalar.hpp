// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "arrays/array.hpp"
#include "model/expression.hpp"

namespace clsweep {

/// The first element. An integer beyond 63 bits becomes a real.
Value value_in(const Array& scalar);

/// One element of `type`. Refuses a value that it cannot hold; a real may be rounded.
Array scalar_of(const Value& value, ElementType type);

}  // namespace clsweep
