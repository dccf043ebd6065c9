// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace clsweep {

/// The flags that a user gave, by long name. It notes which ones were asked for, so that those with
/// no meaning for the request can be refused. Numbers are decimal, and refused outside their range.
class Flags {
 public:
  /// `label` names the flag in messages: "-n/--size".
  void add(const std::string& name, std::string label, std::string text);

  bool has(std::string_view name);
  std::optional<std::string> text(std::string_view name);
  std::optional<double> number(std::string_view name, double lowest, double highest);

  /// Also takes a whole number with an exponent, such as 16e6.
  std::optional<std::uint64_t> integer(std::string_view name, std::uint64_t lowest,
                                       std::uint64_t highest);

  /// Refuses if more than one of these was given.
  void require_at_most_one(std::initializer_list<std::string_view> names) const;

  /// Refuses a flag that nothing has asked for. `request` ends the message: "--kind banded".
  void require_all_used(std::string_view request) const;

 private:
  struct Flag {
    std::string label;
    std::string text;
    bool used = false;
  };

  const Flag* use(std::string_view name);

  std::map<std::string, Flag, std::less<>> given_;
};

/// The number that the whole of `text` spells, if it is finite.
std::optional<double> parse_decimal(std::string_view text);

}  // namespace clsweep
