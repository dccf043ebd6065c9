// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <memory>

#include "arrays/source.hpp"

namespace clsweep {

/// The content of a gzip, bzip2, xz or zstd stream; any other source as it is. Damage is refused
/// when reading reaches it, a wrong checksum therefore only at the end.
std::unique_ptr<Source> decompressed(std::unique_ptr<Source> source);

}  // namespace clsweep
