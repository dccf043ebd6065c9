// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <string>
#include <string_view>
#include <vector>

// Tools for headers, whose few lines need not be fast.

namespace clsweep {

using Words = std::vector<std::string_view>;

inline constexpr std::string_view white_space = " \t\f\v\x1a\n";

std::string_view trimmed(std::string_view text);

/// The parts of `text` between runs of `separators`.
Words words_of(std::string_view text, std::string_view separators = white_space);

/// The lines of `text` that are not blank, trimmed.
Words filled_lines_of(std::string_view text);

bool all_digits(std::string_view word);

/// True if every word is a number.
bool all_numbers(const Words& words);

}  // namespace clsweep
