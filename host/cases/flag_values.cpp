// SPDX-License-Identifier: BSD-3-Clause
#include "cases/flag_values.hpp"

#include <algorithm>
#include <sstream>

#include "cases/inputs.hpp"

namespace clsweep {

std::pair<std::string, std::string> split_assignment(std::string_view flag, const std::string& text,
                                                     std::string_view form) {
  const std::size_t sign = text.find('=');
  if (sign == std::string::npos || sign == 0 || sign + 1 == text.size()) {
    refuse("{}: found '{}', expected {}", flag, text, form);
  }
  return {std::string(trimmed(std::string_view(text).substr(0, sign))), text.substr(sign + 1)};
}

/// In `m=n=256,512,k=8`, an item with `=` starts an axis, and a bare number extends the last axis.
void ProblemOptions::add_sizes(const std::string& text) {
  std::vector<SizeAxis> given;
  std::istringstream items(text.empty() ? "," : text);
  for (std::string item; std::getline(items, item, ',');) {
    if (given.empty() || item.find('=') != std::string::npos) {
      given.emplace_back();
      do {
        const auto [name, rest] = split_assignment("--size", item, "NAME=NUMBER");
        given.back().names.push_back(name);
        item = rest;
      } while (item.find('=') != std::string::npos);
    }
    const auto value = whole_number<std::int64_t>("--size", item);
    if (std::ranges::count(given.back().values, value) == 0) {
      given.back().values.push_back(value);
    }
  }
  // A size that is given again replaces its earlier values.
  for (const SizeAxis& axis : given) {
    for (SizeAxis& earlier : sizes) {
      std::erase_if(earlier.names, [&](const std::string& name) {
        return std::ranges::count(axis.names, name) > 0;
      });
    }
    std::erase_if(sizes, [](const SizeAxis& earlier) { return earlier.names.empty(); });
    sizes.push_back(axis);
  }
}

void ProblemOptions::add_operand(const std::string& text) {
  const auto [name, file] = split_assignment("--operand", text, "NAME=FILE");
  if (!operands.files.try_emplace(name, file).second) {
    refuse("--operand: found {} twice", name);
  }
}

}  // namespace clsweep
