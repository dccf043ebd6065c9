// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string>

#include "arrays/array.hpp"
#include "support/files.hpp"

namespace clsweep {

/// The bytes that precede the elements in a .npy file, for a NumPy type string such as "<f8".
std::string npy_header(std::string_view numpy_type, const Shape& shape);

void write_npy(const fs::path& path, const Array& array, const std::string& kind = "");

/// Maps a file that already has an Array's form (native byte order, C order, an ElementType), and
/// refuses any other file.
Array map_npy(const fs::path& path);

}  // namespace clsweep
