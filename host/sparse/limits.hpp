// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <cstdint>
#include <string_view>

#include "arrays/array.hpp"
#include "sparse/csr.hpp"

namespace clsweep {

/// Refuses more entries than 32-bit indices reach. `place` is "FILE" or "FILE:LINE".
void require_32_bit_count(std::string_view place, std::int64_t entries);

/// Refuses too many entries, and a matrix that the free memory cannot hold while it is assembled.
void require_capacity(std::string_view place, std::int64_t rows, std::int64_t entries);

/// Values that fit one by one can still overflow where entries at one position were summed.
/// `first_index` is 0 or 1, as the file counts.
void require_fitting_sums(std::string_view file, const Csr& matrix, ElementType precision,
                          int first_index);

}  // namespace clsweep
