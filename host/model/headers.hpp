// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string>

#include "support/files.hpp"

namespace clsweep {

struct Headers {
  std::string hash;             ///< Of their content. Empty if there are none.
  bool are_incomplete = false;  ///< Whether a file that is included by its quoted name is missing.
};

/// The files that a compiler may read beside the source. It does not follow #if or expand macros,
/// so it takes every file that a directive or an option names: too many, and never too few.
Headers headers_of(const std::string& source, const std::string& build_options,
                   const fs::path& design_folder);

}  // namespace clsweep
