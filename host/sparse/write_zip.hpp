// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "support/files.hpp"

namespace clsweep {

/// A member's content is `header` followed by `body`, so that a large array need not be copied.
struct StoredMember {
  std::string name;
  std::string header;
  std::string_view body;
};

/// Writes an uncompressed zip. If the members have `zip64_from` bytes or more in all, each member
/// gets zip64 fields.
void write_zip(AtomicFile& file, std::span<const StoredMember> members,
               std::uint64_t zip64_from = 0xffffffff);

}  // namespace clsweep
