// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <initializer_list>
#include <span>
#include <string_view>

#include "operations/operation.hpp"

namespace clsweep {

/// Refuses an --operand or a --size that the operation does not have, and a size out of range.
void require_known_names(const OperandOptions& options,
                         std::initializer_list<std::string_view> operands,
                         std::initializer_list<std::string_view> sizes);

/// `values` rounded to `precision`.
Array in_precision(std::span<const double> values, ElementType precision);

/// The user's file of that name, whose shape must fit, or else values uniform in (-1, 1].
Array real_operand(const Problem& problem, std::string_view name, const Shape& shape);

/// Integers from 1 to `largest` for the exact value set. None is 0 or negative, so that no dropped
/// or doubled term can hide.
Array integer_operand(const Problem& problem, std::string_view name, const Shape& shape,
                      std::uint32_t largest);

}  // namespace clsweep
