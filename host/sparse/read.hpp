// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "arrays/array.hpp"
#include "sparse/csr.hpp"
#include "support/files.hpp"

namespace clsweep {

/// The flags --columns and --undirected. Formats other than edge lists ignore them.
struct EdgeOptions {
  std::string columns;  ///< SOURCE,TARGET[,WEIGHT], as names or as positions from 1
  bool undirected = false;
};

/// Reads a file in any supported format, recognized by its content. Only OpenDwarfs text can hold
/// more than one matrix. Values stay doubles, but a value that `precision` (f32 or f64) cannot hold
/// is refused, as is any other fault, by file, line, what was found and what was expected.
std::vector<Csr> read_matrices(const fs::path& path, ElementType precision = ElementType::f64,
                               const EdgeOptions& edges = {});

/// Reads a file's content from memory, and calls it `name` in messages. This function starts no
/// program, so it refuses MAT-files and edge lists.
std::vector<Csr> parse_matrices(const std::string& name, std::string_view bytes,
                                ElementType precision = ElementType::f64);

/// Whether read_matrices() would start clsweep-import, which needs Python. The answer is false for
/// a file that would be refused before that.
bool needs_importer(const fs::path& path);

}  // namespace clsweep
