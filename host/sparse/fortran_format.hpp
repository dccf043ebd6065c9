// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <string_view>
#include <vector>

#include "arrays/array.hpp"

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

/// The number in a field that fills its columns, as Fortran reads it. Throws a Mismatch.
double fortran_value(std::string_view field, const FortranFormat& format, ElementType precision);

}  // namespace clsweep
