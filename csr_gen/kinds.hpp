// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "csr_gen/command_line.hpp"
#include "sparse/csr.hpp"

namespace clsweep {

/// A recipe holds what a command line asks for, checked but not yet generated.
struct Recipe {
  std::function<Csr(std::int32_t index, std::uint64_t seed)> make;
  std::int32_t count = 1;
  bool is_random = true;
  std::string default_name = {};  ///< The name is empty if the user must name the file.
};

/// Refuses an unknown kind, a missing flag, and a flag that has no meaning for the kind.
Recipe recipe_for(const Flags& flags);

}  // namespace clsweep
