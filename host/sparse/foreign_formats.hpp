// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clsweep {

/// A kind of file that is not read, and what to do about it.
struct ForeignFormat {
  std::string_view name;
  std::string_view advice;

  /// "what looks like NAME"
  std::string found() const;
};

/// These are guesses for the message about a refused file, from its first bytes, from the first
/// lines of its text, or from an archive's files.
std::optional<ForeignFormat> foreign_binary(std::string_view start);
std::optional<ForeignFormat> foreign_text(std::string_view head);
std::optional<ForeignFormat> foreign_archive(const std::vector<std::string>& files);

/// The same for lines of bare numbers, which may also be a damaged file in a known format.
std::optional<ForeignFormat> foreign_numbers(std::string_view head);

}  // namespace clsweep
