// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "arrays/array.hpp"
#include "arrays/source.hpp"
#include "support/files.hpp"

namespace clsweep {

/// What the header of a .npy file says.
struct NpyDescription {
  std::string numpy_type;           ///< the type as the file spells it, such as "<f8"
  char kind = 0;                    ///< NumPy's letter: b, i, u, f, or S and U for text
  std::optional<ElementType> type;  ///< empty for text, booleans and long doubles
  std::size_t element_bytes = 0;
  bool swapped = false;  ///< whether the byte order differs from this machine's
  bool fortran_order = false;
  Shape shape;
  std::size_t element_count = 0;
  std::size_t header_bytes = 0;

  bool is_text() const { return kind == 'S' || kind == 'U'; }
  std::size_t data_bytes() const { return element_count * element_bytes; }
};

/// Whether `source` starts like a .npy file. Nothing is consumed.
bool is_npy(Source& source);

/// Consumes a header of version 1, 2 or 3. Refuses elements that are neither real numbers nor
/// text, and more of them than 32-bit indices reach.
NpyDescription read_npy_description(Source& source);

/// Spells a shape as Python does: "(3,)" or "(2, 5)".
std::string format_shape(const Shape& shape);

/// The bytes that precede the elements in a .npy file, for a NumPy type string such as "<f8".
std::string npy_header(std::string_view numpy_type, const Shape& shape);

void write_npy(const fs::path& path, const Array& array, const std::string& kind = "");

/// Maps a file that already has an Array's form (native byte order, C order, an ElementType), and
/// refuses any other file.
Array map_npy(const fs::path& path);

}  // namespace clsweep
