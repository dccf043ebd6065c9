// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <memory>

#include "arrays/source.hpp"

namespace clsweep {

/// The text of `saved` without the traces of an editor or a system: UTF-8 for UTF-16 and UTF-32,
/// LF for every line ending, and ASCII for no-break spaces, byte order marks and typeset minus
/// signs. `saved` must outlive the result.
std::unique_ptr<Source> plain_text(Source& saved);

}  // namespace clsweep
