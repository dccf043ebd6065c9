// SPDX-License-Identifier: BSD-3-Clause
#include "support/error.hpp"

namespace clsweep {
namespace {

/// Spells out the control characters in `text`, so that no file name can steer a terminal.
std::string without_controls(std::string_view text) {
  const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(text[at]); };
  std::string shown;
  for (std::size_t at = 0; at < text.size(); ++at) {
    // U+0080 to U+009F are controls too: U+009B starts an escape sequence.
    const bool high_control = byte(at) == 0xC2 && at + 1 < text.size() && byte(at + 1) >> 5 == 4;
    if (high_control || byte(at) < ' ' || byte(at) == 0x7F) {
      at += high_control ? 1 : 0;
      shown += fmt::format("\\x{:02x}", byte(at));
    } else {
      shown += text[at];
    }
  }
  return shown;
}

}  // namespace

void print_note(std::string_view line) {
  const char* clear_line = ::isatty(STDERR_FILENO) != 0 ? "\r\033[K" : "";
  std::fputs((clear_line + without_controls(line) + '\n').c_str(), stderr);
}

}  // namespace clsweep
