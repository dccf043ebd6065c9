// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstddef>
#include <memory>

namespace clsweep {

/// An array that is not cleared, so that its unused part costs no time.
template <typename T>
using Uninitialized = std::unique_ptr<T[]>;  // NOLINT(modernize-avoid-c-arrays)

template <typename T>
Uninitialized<T> uninitialized(std::size_t count) {
  return std::make_unique_for_overwrite<T[]>(count);  // NOLINT(modernize-avoid-c-arrays)
}

}  // namespace clsweep
