// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <charconv>
#include <string>
#include <string_view>
#include <utility>

#include "sparse/words.hpp"
#include "support/error.hpp"

namespace clsweep {

/// Splits NAME=VALUE. The refusal of any other text names the `flag` and the expected `form`.
std::pair<std::string, std::string> split_assignment(std::string_view flag, const std::string& text,
                                                     std::string_view form);

template <typename Integer>
Integer whole_number(std::string_view flag, const std::string& given) {
  const std::string_view text = trimmed(given);
  Integer value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end()) {
    refuse("{}: found '{}', expected a whole number", flag, text);
  }
  return value;
}

}  // namespace clsweep
