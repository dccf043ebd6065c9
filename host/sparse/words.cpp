// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/words.hpp"

#include <algorithm>

#include "sparse/fields.hpp"

namespace clsweep {

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_white_space(text.front())) {
    text.remove_prefix(1);
  }
  while (!text.empty() && is_white_space(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

Words words_of(std::string_view text, std::string_view separators) {
  Words words;
  for (std::size_t start = text.find_first_not_of(separators); start != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(separators, start);
    words.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return words;
}

Words filled_lines_of(std::string_view text) {
  Words lines = words_of(text, "\n");
  std::transform(lines.begin(), lines.end(), lines.begin(), trimmed);
  std::erase(lines, std::string_view());
  return lines;
}

bool all_digits(std::string_view word) {
  return !word.empty() && std::all_of(word.begin(), word.end(), is_digit);
}

bool all_numbers(const Words& words) {
  return std::all_of(words.begin(), words.end(),
                     [](std::string_view word) { return parse_number(word).has_value(); });
}

}  // namespace clsweep
