// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/plain_text.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <optional>

#include "support/error.hpp"

namespace clsweep {
namespace {

struct WideEncoding {
  std::size_t unit_bytes;
  bool big_endian;

  char32_t decode(std::string_view bytes) const {
    char32_t code = 0;
    for (std::size_t index = 0; index < unit_bytes; ++index) {
      const char byte = bytes[big_endian ? index : unit_bytes - 1 - index];
      code = code << 8 | static_cast<unsigned char>(byte);
    }
    return code;
  }
};

/// A matrix starts with a byte order mark or with ASCII, and either gives the encoding away.
std::optional<WideEncoding> wide_encoding_of(std::string_view start) {
  for (const WideEncoding encoding : {WideEncoding{4, false}, {4, true}, {2, false}, {2, true}}) {
    if (start.size() >= encoding.unit_bytes) {
      const char32_t code = encoding.decode(start);
      if (code == 0xfeff || (code >= '\t' && code <= '~')) {
        return encoding;
      }
    }
  }
  return std::nullopt;
}

/// Characters beyond 16 bits can only be in comments, so they need not survive.
void append_utf8(std::string& text, char32_t code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  if (code < 0x800) {
    text += static_cast<char>(0xc0 | code >> 6);
  } else {
    code = std::min(code, char32_t{0xfffd});
    text += static_cast<char>(0xe0 | code >> 12);
    text += static_cast<char>(0x80 | (code >> 6 & 0x3f));
  }
  text += static_cast<char>(0x80 | (code & 0x3f));
}

class WideText final : public Source {
 public:
  WideText(Source& saved, WideEncoding encoding)
      : Source(saved.name()), saved_(saved), encoding_(encoding) {}

 private:
  std::size_t produce(char* into, std::size_t count) override {
    if (decoded_.empty()) {
      const std::string units = saved_.take(1 << 16);
      if (units.size() % encoding_.unit_bytes != 0) {
        refuse("{}: found UTF-{} text that ends inside a character, expected the whole file",
               name(), 8 * encoding_.unit_bytes);
      }
      for (std::size_t start = 0; start < units.size(); start += encoding_.unit_bytes) {
        append_utf8(decoded_, encoding_.decode(std::string_view(units).substr(start)));
      }
    }
    const std::size_t given = decoded_.copy(into, count);
    decoded_.erase(0, given);
    return given;
  }

  Source& saved_;
  WideEncoding encoding_;
  std::string decoded_;
};

struct Replacement {
  std::string_view saved;
  char plain;
};

constexpr std::size_t longest_replaced = 3;
constexpr std::array<Replacement, 7> replacements{{
    {"\r\n", '\n'},
    {"\r", '\n'},
    {"\xef\xbb\xbf", ' '},  // byte order mark
    {"\xc2\xa0", ' '},      // no-break space
    {"\xe2\x80\xaf", ' '},  // narrow no-break space
    {"\xe3\x80\x80", ' '},  // ideographic space
    {"\xe2\x88\x92", '-'},  // minus sign
}};

/// The length of the start of `text` that has no CR and is ASCII, found eight bytes at a time.
std::size_t plain_length(std::string_view text) {
  constexpr std::uint64_t each_byte = 0x0101010101010101;
  std::size_t length = 0;
  for (std::uint64_t word = 0; length + sizeof word <= text.size(); length += sizeof word) {
    std::memcpy(&word, text.data() + length, sizeof word);
    // A CR becomes zero and then borrows, which sets the top bit as in a byte beyond ASCII.
    if (((word | ((word ^ each_byte * '\r') - each_byte)) & each_byte * 0x80) != 0) {
      break;
    }
  }
  while (length < text.size() && text[length] != '\r' && (text[length] & 0x80) == 0) {
    ++length;
  }
  return length;
}

class PlainText final : public Source {
 public:
  explicit PlainText(Source& saved) : Source(saved.name()), utf8_(&saved) {
    if (const auto encoding = wide_encoding_of(saved.peek(4))) {
      wide_ = std::make_unique<WideText>(saved, *encoding);
      utf8_ = wide_.get();
    }
  }

 private:
  /// Works in place, as no replacement is longer than what it replaces.
  std::size_t produce(char* into, std::size_t count) override {
    std::string_view rest(into, utf8_->read(into, count));
    std::size_t kept = 0;
    while (!rest.empty()) {
      const std::size_t length = plain_length(rest);
      if (into + kept != rest.data()) {
        std::memmove(into + kept, rest.data(), length);
      }
      kept += length;
      rest.remove_prefix(length);
      if (!rest.empty()) {
        into[kept++] = take_special(rest);
      }
    }
    return kept;
  }

  /// Consumes one character or line ending, which may continue beyond `rest`.
  char take_special(std::string_view& rest) {
    std::string joined;
    std::string_view ahead = rest;
    if (rest.size() < longest_replaced) {
      ahead = joined.append(rest).append(utf8_->peek(longest_replaced));
    }
    Replacement match{rest.substr(0, 1), rest.front()};
    for (const Replacement& replacement : replacements) {
      if (ahead.starts_with(replacement.saved)) {
        match = replacement;
        break;
      }
    }
    if (match.saved.size() > rest.size()) {
      utf8_->take(match.saved.size() - rest.size());
    }
    rest.remove_prefix(std::min(match.saved.size(), rest.size()));
    return match.plain;
  }

  std::unique_ptr<Source> wide_;
  Source* utf8_;
};

}  // namespace

std::unique_ptr<Source> plain_text(Source& saved) {
  return std::make_unique<PlainText>(saved);
}

}  // namespace clsweep
