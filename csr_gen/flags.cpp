// SPDX-License-Identifier: LGPL-2.1-only
#include "csr_gen/flags.hpp"

#include <charconv>
#include <cmath>

#include "support/error.hpp"

namespace clsweep {
namespace {

template <typename T>
std::optional<T> parse_all(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value)
                                                                  : std::nullopt;
}

std::optional<std::uint64_t> parse_whole(std::string_view text) {
  if (const auto digits = parse_all<std::uint64_t>(text)) {
    return digits;
  }
  constexpr double exact_limit = 0x1p53;
  const auto value = parse_decimal(text);
  if (value && *value >= 0 && *value < exact_limit && *value == std::floor(*value)) {
    return static_cast<std::uint64_t>(*value);
  }
  return std::nullopt;
}

}  // namespace

std::optional<double> parse_decimal(std::string_view text) {
  const auto value = parse_all<double>(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

void Flags::add(const std::string& name, std::string label, std::string text) {
  given_[name] = {std::move(label), std::move(text)};
}

const Flags::Flag* Flags::use(std::string_view name) {
  const auto found = given_.find(name);
  if (found == given_.end()) {
    return nullptr;
  }
  found->second.used = true;
  return &found->second;
}

bool Flags::has(std::string_view name) {
  return use(name) != nullptr;
}

std::optional<std::string> Flags::text(std::string_view name) {
  const Flag* flag = use(name);
  return flag != nullptr ? std::optional(flag->text) : std::nullopt;
}

std::optional<double> Flags::number(std::string_view name, double lowest, double highest) {
  const Flag* flag = use(name);
  if (flag == nullptr) {
    return std::nullopt;
  }
  const auto value = parse_decimal(flag->text);
  if (!value || *value < lowest || *value > highest) {
    refuse("{}: found '{}', expected a number from {} to {}", flag->label, flag->text, lowest,
           highest);
  }
  return value;
}

std::optional<std::uint64_t> Flags::integer(std::string_view name, std::uint64_t lowest,
                                            std::uint64_t highest) {
  const Flag* flag = use(name);
  if (flag == nullptr) {
    return std::nullopt;
  }
  const auto value = parse_whole(flag->text);
  if (!value || *value < lowest || *value > highest) {
    refuse("{}: found '{}', expected a whole number from {} to {}", flag->label, flag->text, lowest,
           highest);
  }
  return value;
}

void Flags::require_at_most_one(std::initializer_list<std::string_view> names) const {
  const Flag* first = nullptr;
  for (const std::string_view name : names) {
    const auto found = given_.find(name);
    if (found == given_.end()) {
      continue;
    }
    if (first != nullptr) {
      refuse("give either {} or {}, not both", first->label, found->second.label);
    }
    first = &found->second;
  }
}

void Flags::require_all_used(std::string_view request) const {
  for (const auto& [name, flag] : given_) {
    if (!flag.used) {
      refuse("{} has no meaning for {}", flag.label, request);
    }
  }
}

}  // namespace clsweep
