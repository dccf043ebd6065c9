// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <cstdint>
#include <string>

namespace clsweep {

/// The lowest `size` bytes of `value`, as gzip and zip store a number.
inline std::string little_endian(std::uint64_t value, int size) {
  std::string bytes;
  for (int index = 0; index < size; ++index, value >>= 8) {
    bytes.push_back(static_cast<char>(value & 0xff));
  }
  return bytes;
}

}  // namespace clsweep
