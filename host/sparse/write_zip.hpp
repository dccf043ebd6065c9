// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "support/files.hpp"

namespace clsweep {

/// A member's content is `header` followed by `body`, which spares a copy of a large array.
struct StoredMember {
  std::string name;
  std::string header;
  std::string_view body;
};

/// Writes an uncompressed zip whose bytes depend on the members alone, which an archive library
/// does not promise across versions. Sizes and offsets from `zip64_from` on get zip64 fields.
void write_zip(AtomicFile& file, std::span<const StoredMember> members,
               std::uint64_t zip64_from = 0xffffffff);

}  // namespace clsweep
