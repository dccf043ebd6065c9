// SPDX-License-Identifier: BSD-3-Clause
#include "model/schedule.hpp"

#include <algorithm>

#include "support/error.hpp"

namespace clsweep {

double Schedule::model_ms(const Profile& profile) const {
  if (static_cast<double>(channels) > profile.channels) {
    refuse("the design streams from {} memory channels, and the profile {} states {}", channels,
           profile.name, profile.channels);
  }
  const double transfer_ns = word_bytes * profile.channels / profile.peak_gbps;
  return 1e-6 * static_cast<double>(cycles) * std::max(1 / profile.clock_ghz, transfer_ns);
}

}  // namespace clsweep
