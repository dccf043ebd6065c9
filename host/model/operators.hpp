// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <span>

#include "model/expression.hpp"

// What the operators and functions of an expression compute. Each refuses operands that it has no
// result for, such as a divisor of zero.

namespace clsweep {

/// Applies `sign`, which is one of `+ - * / // % **`.
Value calculate(std::string_view sign, const Value& left, const Value& right);

/// Refuses a `/` or `%` on which C and Python disagree, and suggests an unambiguous spelling.
void require_one_meaning(std::string_view sign, const Value& left, const Value& right);

/// Applies `sign`, which is one of `== != < <= > >=`.
bool compare_values(std::string_view sign, const Value& left, const Value& right);

Value call_function(std::string_view name, std::span<const Value> arguments);

bool is_true(const Value& value);
double as_real(const Value& value);
std::int64_t as_integer(const Value& value);

}  // namespace clsweep
