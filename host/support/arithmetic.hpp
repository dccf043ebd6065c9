// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace clsweep {

/// Kernels index with `int`, which bounds rows, columns, entries and the length of any buffer.
inline constexpr std::int64_t max_index = std::numeric_limits<std::int32_t>::max();

/// Divides and rounds up. `count` must not be negative, and `divisor` must be positive.
template <std::integral T>
constexpr T ceil_div(T count, std::type_identity_t<T> divisor) {
  return count / divisor + (count % divisor != 0 ? 1 : 0);
}

template <std::integral T>
constexpr T round_up(T count, std::type_identity_t<T> multiple) {
  return ceil_div(count, multiple) * multiple;
}

}  // namespace clsweep
