// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string>
#include <string_view>

namespace clsweep {

/// Returns XXH3-128 as 32 hexadecimal digits. Stored formats depend on this choice.
std::string hash_of(std::string_view bytes);

inline bool is_hash(std::string_view text) {
  return text.size() == 32 && text.find_first_not_of("0123456789abcdef") == text.npos;
}

}  // namespace clsweep
