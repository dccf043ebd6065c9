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
  // The other cycles move at most a word of x or y, through one channel.
  constexpr double word_bytes = 64;
  const auto nanoseconds = [&](std::int64_t count, double bytes) {
    return static_cast<double>(count) *
           std::max(1 / profile.clock_ghz, bytes * profile.channels / profile.peak_gbps);
  };
  return 1e-6 * (nanoseconds(steps, static_cast<double>(step_bytes)) +
                 nanoseconds(cycles - steps, word_bytes));
}

}  // namespace clsweep
