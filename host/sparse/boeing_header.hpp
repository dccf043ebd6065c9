// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <cstdint>
#include <string_view>

#include "sparse/fortran_format.hpp"
#include "sparse/symmetry.hpp"
#include "sparse/text_reader.hpp"

namespace clsweep {

/// What the first lines of a Rutherford-Boeing or Harwell-Boeing file say.
struct BoeingHeader {
  bool pattern = false;
  bool elemental = false;  ///< a sum of small full matrices, each on a list of indices
  bool has_right_hand_sides = false;
  Symmetry symmetry = Symmetry::general;
  std::int32_t rows = 0;
  std::int32_t lists = 0;  ///< the count of columns, or of elements
  std::int32_t indices = 0;
  std::int32_t element_values = 0;
  FortranFormat pointer_format;
  FortranFormat index_format;
  FortranFormat value_format;
};

/// True if `head` has a line of counts and then one of a type and sizes, below a title.
bool starts_like_boeing(std::string_view head);

/// Consumes everything up to the pointers. Throws a Mismatch.
BoeingHeader read_boeing_header(TextReader& text);

}  // namespace clsweep
