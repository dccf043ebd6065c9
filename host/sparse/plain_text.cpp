// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/plain_text.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <utility>

#include "arrays/transcoder.hpp"
#include "support/error.hpp"

namespace clsweep {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view utf8_mark = "\xef\xbb\xbf";

/// UTF-32 comes first, because its little-endian mark starts with that of UTF-16.
constexpr std::array<std::pair<std::string_view, const char*>, 4> wide_marks{{
    {"\xff\xfe\0\0"sv, "UTF-32LE"},
    {"\0\0\xfe\xff"sv, "UTF-32BE"},
    {"\xff\xfe", "UTF-16LE"},
    {"\xfe\xff", "UTF-16BE"},
}};

class WideText final : public Source {
 public:
  WideText(Source& saved, const char* encoding)
      : Source(saved.name()), saved_(saved), encoding_(encoding), transcoder_(encoding, "UTF-8") {}

 private:
  std::size_t produce(char* into, std::size_t count) override {
    if (decoded_.empty()) {
      const std::string_view piece = saved_.peek(1 << 16);
      std::string_view unread = piece;  // A character that the piece cuts stays for the next one.
      decoded_.resize(2 * piece.size());
      decoded_.resize(transcoder_.convert(unread, decoded_));
      if (decoded_.empty() && !piece.empty()) {
        refuse("{}: found a broken character, expected {} as the byte order mark says", name(),
               encoding_);
      }
      saved_.take(piece.size() - unread.size());
    }
    const std::size_t given = decoded_.copy(into, count);
    decoded_.erase(0, given);
    return given;
  }

  Source& saved_;
  const char* encoding_;
  Transcoder transcoder_;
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
    {utf8_mark, ' '},       // where two files were joined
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
    for (const auto& [mark, encoding] : wide_marks) {
      if (!wide_ && saved.peek(mark.size()) == mark) {
        wide_ = std::make_unique<WideText>(saved, encoding);
        utf8_ = wide_.get();
      }
    }
    if (utf8_->peek(utf8_mark.size()) == utf8_mark) {
      utf8_->take(utf8_mark.size());
    }
  }

 private:
  /// The text is rewritten in place, as no replacement is longer than what it replaces.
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
