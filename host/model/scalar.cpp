// SPDX-License-Identifier: BSD-3-Clause
#include "model/scalar.hpp"

#include <cmath>
#include <utility>

#include "model/operators.hpp"
#include "support/error.hpp"

namespace clsweep {

Value value_in(const Array& scalar) {
  return visit_elements(scalar, []<typename T>(std::span<const T> elements) -> Value {
    if constexpr (std::is_integral_v<T>) {
      if (std::in_range<std::int64_t>(elements[0])) {
        return static_cast<std::int64_t>(elements[0]);
      }
    }
    return static_cast<double>(elements[0]);
  });
}

Array scalar_of(const Value& value, ElementType type) {
  return visit_elements(Array(type, {}, {}, nullptr), [&]<typename T>(std::span<const T>) {
    if constexpr (std::is_integral_v<T>) {
      if (const std::int64_t integer = as_integer(value); std::in_range<T>(integer)) {
        return Array(std::vector{static_cast<T>(integer)});
      }
    } else if (const auto rounded = static_cast<T>(as_real(value));
               std::isfinite(static_cast<double>(rounded)) || !std::isfinite(as_real(value))) {
      return Array(std::vector{rounded});
    }
    refuse("found {}, expected a value that {} can hold", as_real(value), opencl_name_of(type));
  });
}

}  // namespace clsweep
