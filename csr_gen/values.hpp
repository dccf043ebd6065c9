// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <array>
#include <string_view>

#include "sparse/csr.hpp"

namespace clsweep {

inline constexpr std::array kinds_of_values{"ones", "constant", "symmetric"};

/// Replaces the matrix's values by values of one of those kinds.
void set_values(Csr& matrix, std::string_view kind, std::uint64_t seed);

}  // namespace clsweep
