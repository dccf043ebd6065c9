// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <memory>

#include "arrays/source.hpp"

namespace clsweep {

/// Reads `saved` as UTF-8, also if it is UTF-16 or UTF-32. Line endings become LF. No-break spaces,
/// byte order marks and typeset minus signs become ASCII. `saved` must outlive the result.
std::unique_ptr<Source> plain_text(Source& saved);

}  // namespace clsweep
