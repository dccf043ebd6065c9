// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "csr_gen/flags.hpp"
#include "sparse/csr.hpp"

namespace clsweep {

/// What a command line asks for, checked but not yet generated.
struct Recipe {
  std::function<Csr(std::int32_t index, std::uint64_t seed)> make;
  std::int32_t count = 1;
  bool is_random = true;
  std::string default_name = {};  ///< empty if the user must name the file
};

/// Refuses an unknown kind, and any flag still unused that has no meaning for this one.
Recipe recipe_for(std::string_view kind, Flags& flags);

}  // namespace clsweep
