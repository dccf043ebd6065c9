// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include "arrays/stored_array.hpp"
#include "support/files.hpp"

namespace clsweep {

/// Reads a user's dense operand as `type`, from a .npy, Matrix Market or MATLAB file that may be
/// compressed. The last two give two dimensions, with a vector as one column, and zeros where a
/// sparse file has no entry. An element that `type` cannot hold is refused as by read_npy().
/// Of a MATLAB file's variables, one with the operand's `name` comes first.
Array read_dense(const fs::path& path, ElementType type, std::string_view name = "",
                 Missing missing = Missing::refused);

}  // namespace clsweep
