// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>

#include "model/profile.hpp"

namespace clsweep {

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
