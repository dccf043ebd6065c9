// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <map>
#include <string>

#include "support/files.hpp"

namespace clsweep {

/// The hash of each file, by its path. Paths inside the design's folder are relative.
using HeaderHashes = std::map<std::string, std::string>;

/// Finds the files that a compiler may read beside the source. The search does not follow #if or
/// expand macros, so it takes every file that a directive or an option names.
HeaderHashes headers_of(const std::string& source, const std::string& build_options,
                        const fs::path& design_folder);

/// Whether the content of any file has changed. A file missing on this machine counts as unchanged.
bool have_changed(const HeaderHashes& files, const fs::path& design_folder);

}  // namespace clsweep
