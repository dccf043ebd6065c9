// SPDX-License-Identifier: BSD-3-Clause
// What a layout may know of the values of a CSR matrix. kernels/spmv/README.md explains each
// property.
#pragma once

#include <array>
#include <functional>
#include <set>
#include <span>
#include <string>

#include "model/case.hpp"

namespace clsweep {

namespace property {
inline constexpr const char* all_equal = "all_equal";
inline constexpr const char* constant_diagonals = "constant_diagonals";
inline constexpr const char* exact_in_f32 = "exact_in_f32";
inline constexpr const char* symmetric = "symmetric";
inline constexpr std::array all{all_equal, constant_diagonals, exact_in_f32, symmetric};
}  // namespace property

/// Compares values bit by bit. `operands` has Ap, Aj and Ax, whose indices must be in range. A
/// matrix without entries has no property. Refuses an unknown name.
bool has_property(std::string_view name, const Integers& dimensions, const Arrays& operands);

/// Refuses a case that states a property which one of its value sets lacks.
void require_stated_properties(const Case& test_case);

/// Makes values for the matrix in `operands` that have these properties and are otherwise
/// unrelated. `draw` turns random bits into a value, which must be exact in f32.
Array values_with(const Properties& properties, const Arrays& operands, std::uint64_t seed,
                  const std::function<int(std::uint64_t bits)>& draw);

/// Whether each row of a CSR matrix from `first` to before `end` has the diagonals of the row
/// above.
bool continue_diagonals(std::span<const std::int32_t> starts, std::span<const std::int32_t> columns,
                        std::size_t first, std::size_t end);

}  // namespace clsweep
