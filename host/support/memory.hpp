// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace clsweep {

/// The least free memory that the machine, the control group and `ulimit -v` leave.
std::uint64_t free_memory_bytes();

/// Refuses if `bytes` exceed the free memory. `what` starts the message: "a.mtx: this matrix".
void require_memory(std::uint64_t bytes, std::string_view what);

/// Allocates page-aligned, uncleared memory. A large block gets huge pages, to avoid page faults.
std::shared_ptr<char> raw_memory(std::size_t bytes);

/// The total size of the processors' L3 caches, or 0 if unknown. The C library's figure is not
/// used, because in a virtual machine it covers the whole socket.
std::uint64_t last_level_cache_bytes();

/// Formats a size for a message, as in "1.5 GB".
std::string format_bytes(std::uint64_t bytes);

}  // namespace clsweep
