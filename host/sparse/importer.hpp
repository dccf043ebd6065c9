// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <string_view>

#include "arrays/source.hpp"
#include "sparse/read.hpp"
#include "sparse/text_reader.hpp"

// MAT-files and edge lists are read by the Python program clsweep-import, whose source is in
// scripts/clsweep/importers. Its refusals and its crashes are both thrown as a Refusal.

namespace clsweep {

/// Whether `source` starts with the header of a MAT-file of version 5 to 7.3. Nothing is consumed.
bool is_matlab(Source& source);

/// Imports the variable named `wanted` if the file has it, and otherwise the file's one matrix.
Csr import_matlab(Source& source, ElementType precision, std::string_view wanted = "");

/// Imports all of `text` as an adjacency matrix.
Csr import_edge_list(TextReader& text, ElementType precision, const EdgeOptions& edges);

/// Refuses `file`, which only the importer could read, with the advice to convert it.
[[noreturn]] void refuse_without_importer(std::string_view file);

}  // namespace clsweep
