// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <optional>

#include "csr_gen/flags.hpp"

namespace clsweep {

/// The flags given, or nothing once --help or --version is answered. Refuses an unknown flag.
std::optional<Flags> parse_command_line(int argc, const char* const* argv);

}  // namespace clsweep
