// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

namespace clsweep {

/// What a device can do at best, in one precision.
struct Ceilings {
  double peak_gflops = 0;
  double peak_gbps = 0;
  std::string profile;       ///< The datasheet that they come from; empty if they were measured.
  double matrix_gflops = 0;  ///< Of the matrix units; 0 if unknown, or if there are none.
  std::uint64_t cache_bytes = 0;  ///< As measured; 0 where the driver's figure is taken.

  const char* origin() const { return profile.empty() ? "measured" : "datasheet"; }
};

struct SpeedOfLight {
  double compute_ms = 0;
  double memory_ms = 0;

  double time_ms() const { return std::max(compute_ms, memory_ms); }
  const char* bound() const { return compute_ms > memory_ms ? "compute" : "memory"; }
};

inline SpeedOfLight speed_of_light(double flops, double bytes, const Ceilings& ceilings) {
  return {flops / ceilings.peak_gflops / 1e6, bytes / ceilings.peak_gbps / 1e6};
}

}  // namespace clsweep
