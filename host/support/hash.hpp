// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string>
#include <string_view>

namespace clsweep {

/// XXH3-128 as 32 hexadecimal digits. Stored formats depend on it.
std::string hash_of(std::string_view bytes);

/// Tells the cache's own files from others in a folder that the user chose for it.
inline bool starts_with_hash(std::string_view name) {
  return name.size() >= 32 && name.find_first_not_of("0123456789abcdef") >= 32;
}

}  // namespace clsweep
