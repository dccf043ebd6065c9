// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string>
#include <string_view>

#include "arrays/array.hpp"
#include "arrays/source.hpp"

namespace clsweep {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// What the header of a .npy file says.
struct NpyDescription {
  std::string numpy_type;  ///< the type as the file spells it, such as "<f8"
  char kind = 0;           ///< NumPy's letter: b, i, u, f, or S and U for text
  std::size_t element_bytes = 0;
  bool swapped = false;  ///< whether the byte order differs from this machine's
  bool fortran_order = false;
  Shape shape;
  std::size_t element_count = 0;
  std::size_t header_bytes = 0;

  std::size_t data_bytes() const { return element_count * element_bytes; }
};

/// Consumes a header of version 1, 2 or 3. Refuses elements that are neither real numbers nor
/// text, and more of them than 32-bit indices reach.
NpyDescription read_npy_description(Source& source);

/// Spells a shape as Python does: "(3,)" or "(2, 5)".
std::string format_shape(const Shape& shape);

}  // namespace clsweep
