// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>
#include <span>

namespace clsweep {

/// Whether each row of a CSR matrix from `first` to before `end` has the diagonals of the row
/// above.
bool continue_diagonals(std::span<const std::int32_t> starts, std::span<const std::int32_t> columns,
                        std::size_t first, std::size_t end);

}  // namespace clsweep
