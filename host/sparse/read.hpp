// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "arrays/array.hpp"
#include "sparse/csr.hpp"
#include "support/files.hpp"

namespace clsweep {

/// Reads a file in any supported format, recognized by its content. Only OpenDwarfs text can hold
/// more than one matrix. Values stay doubles, but one that `precision` (f32 or f64) cannot hold is
/// refused, as is any other fault, by file, line, what was found and what was expected.
std::vector<Csr> read_matrices(const fs::path& path, ElementType precision = ElementType::f64);

/// The same for a file's content in memory. Messages call it `name`.
std::vector<Csr> parse_matrices(const std::string& name, std::string_view bytes,
                                ElementType precision = ElementType::f64);

}  // namespace clsweep
