// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "arrays/array.hpp"
#include "sparse/fields.hpp"
#include "sparse/text_reader.hpp"
#include "sparse/words.hpp"

namespace clsweep {

/// A Fortran format that repeats one field along a line, such as (16I5) or (1P,4D20.12).
struct FortranFormat {
  char letter = 'i';  ///< i, f, e, d or g
  int per_line = 1;
  int width = 0;     ///< The width includes the blanks that an X puts before each field.
  int decimals = 0;  ///< A field without a point has this many implied decimals.
  int scale = 0;     ///< the k of kP: a field without an exponent holds its value times 10^k
};

/// The parts of `line` that are in parentheses.
std::vector<std::string_view> format_texts_in(std::string_view line);

/// Parses a format such as (16I5), and throws a Mismatch if it is not of that kind.
FortranFormat parse_fortran_format(std::string_view text);

/// Reads a list of numbers that starts on a new line. A line that fills the format's columns is cut
/// by them, since its fields may touch. Any other line is split at its blanks, because many writers
/// do not keep to the format that they declare. Faults are thrown as a Mismatch.
class FortranFields {
 public:
  /// `what` names the `count` numbers: "row indices".
  FortranFields(TextReader& text, FortranFormat format, std::int64_t count, std::string_view what)
      : text_(text), format_(format), count_(count), what_(what) {}

  std::int32_t whole_number(const WholeRange& range);
  double value(ElementType precision);

 private:
  std::string_view next();
  void read_line();
  bool cut(std::string_view line, std::size_t fields, std::size_t width);

  TextReader& text_;
  FortranFormat format_;
  std::int64_t count_;
  std::string_view what_;
  std::int64_t taken_ = 0;
  Words fields_;
  std::size_t next_field_ = 0;
  std::size_t width_ = 0;  ///< the width of this line's columns, or 0 if blanks split it
};

}  // namespace clsweep
