// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <memory>

#include "arrays/source.hpp"

namespace clsweep {

/// Unpacks a gzip, bzip2, xz or zstd stream, and returns any other source as it is. Damage is
/// refused when reading reaches it, so a wrong checksum is refused only at the end.
std::unique_ptr<Source> decompressed(std::unique_ptr<Source> source);

}  // namespace clsweep
