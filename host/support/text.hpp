// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>

namespace clsweep {

inline bool is_name_character(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

/// Whether `text` is an identifier, and so safe as a file name, a column and a kernel argument.
inline bool is_name(std::string_view text) {
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text.front())) == 0 &&
         std::all_of(text.begin(), text.end(), is_name_character);
}

inline std::string lower_case(std::string text) {
  for (char& character : text) {
    character = static_cast<char>(std::tolower(static_cast<unsigned char>(character)));
  }
  return text;
}

/// Lists a map's keys for a message, as in "a, b, c".
template <typename Map>
std::string list_keys(const Map& map) {
  std::string list;
  for (const auto& entry : map) {
    list.append(list.empty() ? "" : ", ").append(entry.first);
  }
  return list;
}

}  // namespace clsweep
