// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace clsweep {

/// Knobs and dimensions by name.
using Integers = std::map<std::string, std::int64_t, std::less<>>;

/// Evaluates 64-bit integers, names, `+ - * / %` as in C, parentheses, and `min`, `max`,
/// `ceil_div` and `round_up` of two arguments. Refuses anything else, and overflow.
std::int64_t evaluate(std::string_view expression, const Integers& names);

}  // namespace clsweep
