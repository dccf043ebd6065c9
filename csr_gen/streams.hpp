// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <cstdint>

#include "support/random.hpp"

namespace clsweep {

/// Each purpose has its own random numbers. Changing these values changes the generated files.
enum class Draw : std::uint64_t { row_length = 1, columns = 2, values = 3, matrix = 4 };

/// Each row has a stream of its own, so the order in which threads take them is free.
inline Random random_for(std::uint64_t seed, Draw purpose, std::uint64_t index) {
  return Random(seed, static_cast<std::uint64_t>(purpose) << 32 | index);
}

}  // namespace clsweep
