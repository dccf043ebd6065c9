// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>

#include "model/json.hpp"
#include "model/profile.hpp"

namespace clsweep {

/// What a layout fixes of a kernel that starts one iteration in each cycle of an FPGA's clock.
struct Schedule {
  static constexpr std::int32_t word_bytes = 64;  ///< What a port moves in a cycle.

  std::int64_t cycles = 0;
  std::int64_t channels = 0;
  double padding_percent = 0;  ///< The share of the lanes' steps that add no entry of the operand.

  /// For a row of results.
  Json fields() const { return {{"cycles", cycles}, {"padding_percent", padding_percent}}; }

  /// A model of its time, in which a cycle lasts as long as the profile's clock or a channel's
  /// transfer takes. Refuses a profile with too few channels.
  double model_ms(const Profile& profile) const;
};

}  // namespace clsweep
