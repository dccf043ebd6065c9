// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include "arrays/stored_array.hpp"
#include "support/files.hpp"

namespace clsweep {

/// Reads a user's dense operand as `type`, from a .npy, Matrix Market or MATLAB file that may be
/// compressed. The last two formats give two dimensions, with a vector as one column, and zeros
/// where a sparse file has no entry. An element that is not finite or that `type` cannot hold is
/// refused by its position. In a MATLAB file, a variable with the operand's `name` is preferred.
Array read_dense(const fs::path& path, ElementType type, std::string_view name = "",
                 Missing missing = Missing::refused);

}  // namespace clsweep
