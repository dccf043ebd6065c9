// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "model/ceilings.hpp"

namespace clsweep {

/// A device as its datasheet describes it.
struct Profile {
  std::string name;
  double peak_gbps = 0;
  std::map<std::string, double, std::less<>> peak_gflops;
  std::map<std::string, double, std::less<>> matrix_gflops{};
  double clock_ghz = 0;
  double channels = 1;  ///< The number of memory channels, which share `peak_gbps`.

  /// Refuses a precision that the profile does not know.
  Ceilings ceilings(std::string_view precision) const;
};

/// Reads the JSON form of a profile's TOML file, to which a `name` has been added.
Profile parse_profile(std::string_view json);

}  // namespace clsweep
