// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>

#include "support/arithmetic.hpp"
#include "support/error.hpp"

namespace clsweep {

inline constexpr std::int64_t max_padding_factor = 4;

/// A layout this small harms nobody, however much of it is padding.
inline constexpr std::int64_t free_slots = 1 << 20;

/// Throws Unsupported for a layout of `slots` values that pads `entries` too much. Call it before
/// allocating the slots.
inline void require_modest_padding(std::int64_t slots, std::int64_t entries) {
  if (slots > free_slots && slots > max_padding_factor * entries) {
    throw Unsupported(fmt::format(
        "the layout would pad {} entries to {} values, {:.1f} times as many; the limit is {}",
        entries, slots, static_cast<double>(slots) / static_cast<double>(entries),
        max_padding_factor));
  }
  if (slots > max_index) {
    throw Unsupported(fmt::format("the layout would hold {} values, beyond 32-bit indices", slots));
  }
}

}  // namespace clsweep
