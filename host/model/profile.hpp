// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>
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

/// The run time that a layout fixes for an FPGA kernel which starts one iteration in each cycle.
struct Schedule {
  static constexpr std::int32_t word_bytes = 64;  ///< The bytes that a port moves in a cycle.

  std::int64_t cycles = 0;
  std::int64_t channels = 0;
  double padding_percent = 0;  ///< The share of the lanes' steps that add no entry of the operand.

  /// Estimates the kernel's time. A cycle lasts a clock period or a channel's transfer, whichever
  /// is longer. Refuses a profile with too few channels.
  double model_ms(const Profile& profile) const;
};

}  // namespace clsweep
