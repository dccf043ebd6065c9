// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <fast_float/fast_float.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "arrays/value_range.hpp"

namespace clsweep {

/// Ctrl-Z counts as a blank, because it ends some DOS files.
constexpr bool is_blank(char letter) {
  return letter == ' ' || letter == '\t' || letter == '\f' || letter == '\v' || letter == '\x1a';
}

constexpr bool is_white_space(char letter) {
  return letter == '\n' || is_blank(letter);
}

constexpr bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

constexpr bool starts_comment(char letter) {
  return letter == '%' || letter == '#';
}

/// Parses a number as C, Python or Fortran print it, correctly rounded. NaN and infinity pass.
std::optional<double> parse_number(std::string_view word);

/// A fault in a word. The reader that catches it knows the file and the line.
struct Mismatch {
  std::string found;
  std::string expected;
};

/// The whole numbers that a field may hold; `what` reads "a row index".
struct WholeRange {
  std::string_view what;
  std::int64_t least;
  std::int64_t most;
};

/// Both functions throw a Mismatch. A whole number may be spelled 3, 3.0 or 3e+00.
std::int32_t whole_number_in(std::string_view word, const WholeRange& range);
double value_in(std::string_view word, ElementType precision);

/// Walks the fields of lines that each end in LF. The usual spellings take the inline paths; the
/// others, and all faults, go through the functions above.
class Fields {
 public:
  explicit Fields(std::string_view lines) : next_(lines.data()), end_(next_ + lines.size()) {}

  bool at_end() const { return next_ == end_; }

  /// True if only blanks or a comment are left on this line.
  bool at_line_end() {
    skip_blanks();
    return *next_ == '\n' || starts_comment(*next_);
  }

  /// Moves to the next line. A surplus field is a Mismatch, and `last` names the field before it.
  void finish_line(std::string_view last) {
    if (*next_ != '\n') {
      skip_to_line_feed(last);
    }
    ++next_;
  }

  /// Returns the next field, which is empty at the end of the line.
  std::string_view word();

  [[gnu::always_inline]] std::int32_t whole_number(const WholeRange& range) {
    constexpr std::ptrdiff_t most_digits = 10;
    skip_blanks();
    const char* stop = next_;
    std::uint64_t digits = 0;
    for (; is_digit(*stop); ++stop) {
      digits = digits * 10 + static_cast<std::uint64_t>(*stop - '0');
    }
    const auto number = static_cast<std::int64_t>(digits);
    if (stop == next_ || stop - next_ > most_digits || !is_white_space(*stop) ||
        number < range.least || number > range.most) {
      return whole_number_in(word(), range);
    }
    next_ = stop;
    return static_cast<std::int32_t>(number);
  }

  double value(ElementType precision) {
    skip_blanks();
    double number = 0;
    const auto [stop, error] = fast_float::from_chars(next_, end_, number);
    if (error != std::errc() || !is_white_space(*stop) || !fits(number, precision)) {
      return value_in(word(), precision);
    }
    next_ = stop;
    return number;
  }

 private:
  void skip_blanks() {
    while (is_blank(*next_)) {
      ++next_;
    }
  }

  void skip_to_line_feed(std::string_view last);

  const char* next_;
  const char* end_;
};

}  // namespace clsweep
