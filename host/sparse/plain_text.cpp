// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/plain_text.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "arrays/transcoder.hpp"
#include "support/error.hpp"

namespace clsweep {
namespace {

struct WideEncoding {
  const char* name;
  std::size_t unit_bytes;
};

/// UCS-2 is UTF-16 without surrogate pairs, so no character spans two reads. Pairs can only occur
/// in comments. UCS-4 comes first, because its little-endian text also starts like UCS-2.
constexpr std::array<WideEncoding, 4> wide_encodings{
    {{"UCS-4LE", 4}, {"UCS-4BE", 4}, {"UCS-2LE", 2}, {"UCS-2BE", 2}}};

/// Comments may hold any bytes, so an invalid unit becomes U+FFFD instead of an error.
std::string to_utf8(std::string_view units, WideEncoding encoding) {
  Transcoder transcoder(encoding.name, "UTF-8");
  std::string text(2 * units.size(), '\0');
  std::size_t size = transcoder.convert(units, text);
  while (units.size() >= encoding.unit_bytes) {
    units.remove_prefix(encoding.unit_bytes);
    size += std::string_view("\xef\xbf\xbd").copy(&text[size], 3);
    size += transcoder.convert(units, std::span(text).subspan(size));
  }
  text.resize(size);
  return text;
}

/// A matrix starts with a byte order mark or with ASCII, and either one reveals the encoding.
bool starts_in(Source& saved, WideEncoding encoding) {
  const std::string first = to_utf8(saved.peek(encoding.unit_bytes), encoding);
  return first == "\xef\xbb\xbf" || (first.size() == 1 && first[0] >= '\t' && first[0] <= '~');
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
      decoded_ = to_utf8(units, encoding_);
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
    // The XOR turns a CR into 0 and the subtraction into 0xff, so it looks like a non-ASCII byte.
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
    for (const WideEncoding encoding : wide_encodings) {
      if (!wide_ && starts_in(saved, encoding)) {
        wide_ = std::make_unique<WideText>(saved, encoding);
        utf8_ = wide_.get();
      }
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
