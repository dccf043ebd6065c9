// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <variant>

namespace clsweep {

/// Dimensions by name.
using Integers = std::map<std::string, std::int64_t, std::less<>>;

/// Of a knob or an expression. True and false are 1 and 0.
using Value = std::variant<std::int64_t, double, std::string>;
using Scope = std::map<std::string, Value, std::less<>>;

/// Evaluates the language of docs/formats.md. Refuses anything else, and overflow.
Value value_of(std::string_view expression, const Scope& names);

/// Also refuses a value that is not a whole number.
std::int64_t evaluate(std::string_view expression, const Scope& names);

bool holds(std::string_view condition, const Scope& names);

/// Whether the expression has this name in it.
bool mentions(std::string_view expression, std::string_view name);

}  // namespace clsweep
