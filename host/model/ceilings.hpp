// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "model/fields.hpp"

namespace clsweep {

inline constexpr std::size_t line_bytes = 64;
/// Scattered reads are probed in a table that fits any second-level cache, since a design can cut
/// its operand into such tiles. Far reads are probed in a table that only a last level holds.
inline constexpr std::size_t near_table_bytes = 256 << 10;
inline constexpr std::size_t far_table_bytes = 8 << 20;

/// The rate at which a working set of `bytes` can be read repeatedly.
struct Level {
  std::uint64_t bytes = 0;
  double gbps = 0;
  CLSWEEP_FIELDS(bytes, gbps)
};

/// Names the precision whose peak applies. An operation without reals has no flops, so f32 will do.
inline std::string rated_as(std::string_view precision) {
  return std::string(precision == "none" ? "f32" : precision);
}

/// What a device can do at best, in one precision.
struct Ceilings {
  double peak_gflops = 0;
  double peak_gbps = 0;
  std::string profile;          ///< The datasheet's name, or empty for measured ceilings.
  double matrix_gflops = 0;     ///< The matrix units' peak, or 0 if unknown or absent.
  std::vector<Level> levels{};  ///< Sorted by size. A datasheet has no levels.
  double launch_ms = 0;         ///< An empty kernel's time on the device's clock.
  double copy_gbps = 0;         ///< Counts bytes read plus bytes written, or is 0 if unknown.
  double scattered_per_ns = 0;  ///< The device's rate of scattered reads, or 0 if unknown.
  double far_per_ns = 0;
  CLSWEEP_FIELDS(peak_gflops, peak_gbps, profile, matrix_gflops, levels, launch_ms, copy_gbps,
                 scattered_per_ns, far_per_ns)

  const char* origin() const { return profile.empty() ? "measured" : "datasheet"; }

  /// The highest read rate for `bytes` of data: the best from that size upwards.
  double gbps_at(double bytes) const;

  /// Whether `bytes` of data can be read much faster than from main memory.
  bool is_cached(double bytes) const { return gbps_at(bytes) > 1.5 * peak_gbps; }

  /// Infers the caches from the levels, fastest first, each with the largest size that it held.
  std::vector<Level> caches() const;
};

/// What the probes found on a device. Each figure is the best that was seen.
struct MeasuredCeilings {
  std::map<std::string, double> peak_gflops;
  std::map<std::string, double> matrix_gflops;
  double peak_gbps = 0;
  std::vector<Level> levels;
  double launch_ms = 0;
  double copy_gbps = 0;
  double scattered_per_ns = 0;
  double far_per_ns = 0;
  bool busy = false;      ///< Whether other work took the processor during every pass.
  bool unsteady = false;  ///< Whether no quiet pass has confirmed the figures.
  CLSWEEP_FIELDS(peak_gflops, matrix_gflops, peak_gbps, levels, launch_ms, copy_gbps,
                 scattered_per_ns, far_per_ns, busy, unsteady)

  Ceilings of(std::string_view precision) const;
  void take_best_of(const MeasuredCeilings& other);

  /// Whether a bandwidth or an arithmetic peak is over `factor` times that of `other`.
  bool exceeds(const MeasuredCeilings& other, double factor) const;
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
