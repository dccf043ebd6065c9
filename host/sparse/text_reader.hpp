// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "arrays/source.hpp"

namespace clsweep {

/// Streams plain_text() by words, lines or runs of lines. A view is valid until the next call.
class TextReader {
 public:
  static constexpr std::size_t head_bytes = 1 << 14;

  explicit TextReader(Source& saved);

  const std::string& name() const { return source_->name(); }

  /// The number of the line that the last word or line came from.
  std::int64_t line() const { return line_; }

  /// The current place as "FILE:LINE".
  std::string place() const;

  /// Returns the next `bytes`, or all that is left, and consumes nothing.
  std::string_view head(std::size_t bytes = head_bytes);

  /// The next word on any line, or nothing at the end.
  std::string_view word();

  /// Returns the next word without consuming it.
  std::string_view peek_word();

  /// Skips white space and returns the rest of that line with its LF, or nothing at the end.
  std::string_view filled_line();

  /// The next line with its indentation and its LF, or nothing at the end.
  std::string_view whole_line();

  /// True once the last line has been taken, if the file ends without a line break.
  bool ended_inside_line() const { return added_line_feed_ && rest().empty(); }

  /// Replaces `lines` by some whole lines, each with its LF; false at the end. The caller counts
  /// them, so that counting can run in parallel.
  bool take_lines(std::string& lines);

  /// Throws "FILE:LINE: found X, expected Y".
  [[noreturn]] void fail(std::string_view found, std::string_view expected) const;
  [[noreturn]] void fail_at(std::int64_t line, std::string_view found,
                            std::string_view expected) const;

 private:
  std::string_view rest() const { return std::string_view(buffer_).substr(position_); }
  bool skip_white_space();
  bool refill();

  std::unique_ptr<Source> source_;
  std::string buffer_;
  std::size_t position_ = 0;
  std::size_t piece_bytes_ = 256;
  std::int64_t line_ = 1;
  std::int64_t line_at_position_ = 1;
  bool ended_ = false;
  bool added_line_feed_ = false;
};

}  // namespace clsweep
