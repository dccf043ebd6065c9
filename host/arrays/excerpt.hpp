// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string>
#include <string_view>

namespace clsweep {

/// Writes the bytes of control, invisible and malformed characters as \xNN. In a text that has such
/// bytes, backslashes are written that way too.
std::string printable(std::string_view text);

/// Shortens and quotes text from a file, so that it fits a printable one-line message.
std::string excerpt(std::string_view text);

}  // namespace clsweep
