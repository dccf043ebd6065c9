// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/text_reader.hpp"

#include <algorithm>
#include <utility>

#include "arrays/excerpt.hpp"
#include "sparse/fields.hpp"
#include "sparse/plain_text.hpp"
#include "support/error.hpp"

namespace clsweep {
namespace {

/// A piece and the entries parsed from it fit a core's cache together.
constexpr std::size_t largest_piece = 1 << 19;

/// This limit keeps a file that is not text from being buffered whole.
constexpr std::size_t longest_unbroken = 1 << 24;

}  // namespace

TextReader::TextReader(Source& saved) : source_(plain_text(saved)) {}

std::string TextReader::place() const {
  return fmt::format("{}:{}", name(), line_);
}

std::string_view TextReader::head(std::size_t bytes) {
  while (rest().size() < bytes && refill()) {
  }
  return rest().substr(0, bytes);
}

std::string_view TextReader::word() {
  const std::string_view found = peek_word();
  position_ += found.size();
  return found;
}

std::string_view TextReader::peek_word() {
  if (!skip_white_space()) {
    return {};
  }
  std::size_t length = 0;
  while ((position_ + length < buffer_.size() || refill()) &&
         !is_white_space(buffer_[position_ + length])) {
    ++length;
  }
  return rest().substr(0, length);
}

std::string_view TextReader::filled_line() {
  return skip_white_space() ? whole_line() : std::string_view();
}

std::string_view TextReader::whole_line() {
  while (rest().find('\n') == std::string_view::npos && refill()) {
  }
  const std::string_view found = rest().substr(0, rest().find('\n') + 1);
  position_ += found.size();
  if (!found.empty()) {
    line_ = line_at_position_++;
  }
  return found;
}

bool TextReader::take_lines(std::string& lines) {
  while (refill() && rest().find('\n') == std::string_view::npos) {
  }
  if (rest().empty()) {
    return false;
  }
  // Handing the buffer over leaves only the unfinished last line to copy.
  buffer_.erase(0, std::exchange(position_, 0));
  const std::size_t length = buffer_.rfind('\n') + 1;
  lines.assign(buffer_, length);
  lines.swap(buffer_);
  lines.resize(length);
  return true;
}

void TextReader::fail(std::string_view found, std::string_view expected) const {
  fail_at(line_, found, expected);
}

void TextReader::fail_at(std::int64_t line, std::string_view found,
                         std::string_view expected) const {
  refuse("{}:{}: found {}, expected {}", name(), line, found, expected);
}

bool TextReader::skip_white_space() {
  for (; position_ < buffer_.size() || refill(); ++position_) {
    if (!is_white_space(buffer_[position_])) {
      line_ = line_at_position_;
      return true;
    }
    line_at_position_ += buffer_[position_] == '\n' ? 1 : 0;
  }
  return false;
}

/// Appends a piece, and an LF at the very end, so that every word and line is terminated.
bool TextReader::refill() {
  if (ended_) {
    return false;
  }
  buffer_.erase(0, std::exchange(position_, 0));
  const std::size_t held = buffer_.size();
  if (held > longest_unbroken) {
    refuse("{}: found {} and no break for {} bytes, expected short lines of text", name(),
           excerpt(buffer_), longest_unbroken);
  }
  buffer_.resize(held + piece_bytes_);
  const std::size_t got = source_->read(&buffer_[held], piece_bytes_);
  buffer_.resize(held + got);
  ended_ = got < piece_bytes_;
  if (ended_ && !buffer_.ends_with('\n')) {
    added_line_feed_ = !buffer_.empty();
    buffer_ += '\n';
  }
  piece_bytes_ = std::min(2 * piece_bytes_, largest_piece);  // A small file stays cheap.
  return buffer_.size() > held;
}

}  // namespace clsweep
