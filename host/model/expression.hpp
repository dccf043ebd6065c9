// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <variant>

namespace clsweep {

/// Dimensions by name.
using Integers = std::map<std::string, std::int64_t, std::less<>>;

/// The value of a knob or an expression. True and false are 1 and 0.
using Value = std::variant<std::int64_t, double, std::string>;
using Scope = std::map<std::string, Value, std::less<>>;

/// Returns the address of a name's value, and refuses an unknown name.
using Lookup = std::function<const Value*(std::string_view name)>;

/// With `exact`, a `/` or `%` of integers is refused where C and Python would disagree.
enum class Division { as_in_c, exact };

/// Parses an expression once, to be evaluated whenever its names have new values. The text must
/// outlive the result.
std::function<Value()> parsed(std::string_view expression, const Lookup& lookup, Division division);

/// Finds names in `names`, which must outlive the result.
Lookup lookup_in(const Scope& names);

/// Evaluates the language of docs/formats.md. Refuses anything else, and overflow.
Value value_of(std::string_view expression, const Scope& names,
               Division division = Division::as_in_c);

/// Works like value_of(), but refuses a result that is not a whole number.
std::int64_t evaluate(std::string_view expression, const Scope& names);

bool holds(std::string_view condition, const Scope& names);

/// Whether `name` occurs in the expression as a whole word.
bool mentions(std::string_view expression, std::string_view name);

}  // namespace clsweep
