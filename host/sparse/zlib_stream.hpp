// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <memory>

#include "arrays/source.hpp"

namespace clsweep {

/// The content of the zlib stream that fills the next `bytes` of `packed`, which must outlive the
/// result. Its checksum is verified when reading reaches its end.
std::unique_ptr<Source> inflated(Source& packed, std::size_t bytes);

}  // namespace clsweep
