// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <map>
#include <string>

#include "support/files.hpp"

namespace clsweep {

/// The hash of each file, by its path. A path within the design's folder is relative to that.
using HeaderHashes = std::map<std::string, std::string>;

struct Headers {
  HeaderHashes files;
  std::string text;  ///< The content of all the files.
};

/// Finds the files that a compiler may read beside the source. The search does not follow #if or
/// expand macros, so it takes every file that a directive or an option names.
Headers headers_of(const std::string& source, const std::string& build_options,
                   const fs::path& design_folder);

/// Whether any of the files has other content now. A file that is not on this machine has not.
bool have_changed(const HeaderHashes& files, const fs::path& design_folder);

}  // namespace clsweep
