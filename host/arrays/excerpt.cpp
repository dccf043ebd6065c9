// SPDX-License-Identifier: BSD-3-Clause
#include "arrays/excerpt.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>

#include "arrays/transcoder.hpp"

namespace clsweep {
namespace {

bool is_visible(wchar_t code) {
  const bool control = code < ' ' || (code > '~' && code <= 0xa0);
  const bool blank_or_bidirectional = (code >= 0x2000 && code <= 0x200f) ||
                                      (code >= 0x2028 && code <= 0x202f) ||
                                      (code >= 0x205f && code <= 0x206f) || code == 0xfeff;
  return !control && !blank_or_bidirectional && code <= 0x10ffff;
}

/// The length of the visible UTF-8 character that starts `text`, or 0 if there is none.
std::size_t visible_length(std::string_view text) {
  thread_local Transcoder decoder("UTF-8", "WCHAR_T");
  std::array<char, sizeof(wchar_t)> code{};
  std::string_view rest = text;
  decoder.convert(rest, code);
  return is_visible(std::bit_cast<wchar_t>(code)) ? text.size() - rest.size() : 0;
}

/// Takes whole characters from `text` until their printable form is `width` bytes long.
std::string take_printable(std::string_view& text, std::size_t width,
                           bool escape_backslash = false) {
  std::string shown;
  while (!text.empty() && shown.size() < width) {
    if (const std::size_t length =
            escape_backslash && text.front() == '\\' ? 0 : visible_length(text)) {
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
  std::string_view rest = text;
  // Beside escapes, a bare backslash could make two different texts look the same.
  const bool has_escapes = take_printable(rest, std::string::npos) != text;
  return take_printable(text, std::string::npos, has_escapes);
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t width = 48;
  const std::string shown = take_printable(text, width);
  return fmt::format("'{}{}'", shown, text.empty() ? "" : "...");
}

}  // namespace clsweep
