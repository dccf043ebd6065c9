// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <memory>

#include "arrays/source.hpp"

namespace clsweep {

/// Reads `saved` as UTF-8, or as UTF-16 or UTF-32 if it starts with their byte order mark. Line
/// endings become LF, and no-break spaces and typeset minus signs become ASCII. `saved` must
/// outlive the result.
std::unique_ptr<Source> plain_text(Source& saved);

}  // namespace clsweep
