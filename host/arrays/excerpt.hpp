// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string>
#include <string_view>

namespace clsweep {

/// `text` with the bytes of control, invisible and malformed characters written as \xNN. If there
/// are any, backslashes are written that way too.
std::string printable(std::string_view text);

/// Text found in a file, fit for a one-line message: shortened, printable and in quotes.
std::string excerpt(std::string_view text);

}  // namespace clsweep
