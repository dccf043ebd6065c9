// SPDX-License-Identifier: BSD-3-Clause
#include "arrays/excerpt.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>

namespace clsweep {
namespace {

bool is_visible(char32_t code) {
  const bool blank_or_bidirectional = (code >= 0x2000 && code <= 0x200f) ||
                                      (code >= 0x2028 && code <= 0x202f) ||
                                      (code >= 0x205f && code <= 0x206f) || code == 0xfeff;
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  return code > 0xa0 && code <= 0x10ffff && !surrogate && !blank_or_bidirectional;
}

/// The length of the visible UTF-8 character that starts `text`, or 0 if there is none.
std::size_t visible_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length == 0) {
    return lead >= ' ' && lead <= '~' ? 1 : 0;
  }
  if (length == 1 || length > 4 || length > text.size()) {
    return 0;
  }
  char32_t code = lead & (0x7fU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xc0) != 0x80) {
      return 0;
    }
    code = code << 6 | (byte & 0x3f);
  }
  constexpr std::array<char32_t, 5> least_of_length{0, 0, 0x80, 0x800, 0x10000};
  return code >= least_of_length[length] && is_visible(code) ? length : 0;
}

/// Takes whole characters from `text` until their printable form is `width` bytes long.
std::string take_printable(std::string_view& text, std::size_t width) {
  std::string shown;
  while (!text.empty() && shown.size() < width) {
    if (const std::size_t length = visible_length(text)) {
      shown += text.substr(0, length);
      text.remove_prefix(length);
    } else {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
      text.remove_prefix(1);
    }
  }
  return shown;
}

}  // namespace

std::string printable(std::string_view text) {
  return take_printable(text, std::string::npos);
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t width = 48;
  const std::string shown = take_printable(text, width);
  return fmt::format("'{}{}'", shown, text.empty() ? "" : "...");
}

}  // namespace clsweep
