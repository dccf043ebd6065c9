// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "model/json.hpp"

namespace clsweep {

/// The rate at which data of that size is read again and again.
struct Level {
  std::uint64_t bytes = 0;
  double gbps = 0;
};

void to_json(Json& json, const Level& level);
void from_json(const Json& json, Level& level);

/// The precision whose arithmetic ceiling applies. An operation without one does no flops, so any
/// will do.
inline std::string rated_as(std::string_view precision) {
  return std::string(precision == "none" ? "f32" : precision);
}

/// What a device can do at best, in one precision.
struct Ceilings {
  double peak_gflops = 0;
  double peak_gbps = 0;
  std::string profile;          ///< The datasheet that they come from; empty if they were measured.
  double matrix_gflops = 0;     ///< Of the matrix units; 0 if unknown, or if there are none.
  std::vector<Level> levels{};  ///< By rising size. A datasheet has none.
  double launch_ms = 0;         ///< Of an empty kernel, by the device's clock.
  double copy_gbps = 0;         ///< Of bytes read and written together; 0 if unknown.

  const char* origin() const { return profile.empty() ? "measured" : "datasheet"; }

  /// The most that data of that size can be read at: the best rate from the last size below it on.
  double gbps_at(double bytes) const;

  /// Whether that rate is well beyond the memory's.
  bool is_cached(double bytes) const { return gbps_at(bytes) > 1.25 * peak_gbps; }

  /// The caches that the levels show, fastest first, each with the most that it was seen to hold.
  std::vector<Level> caches() const;
};

/// What the probes found on a device. Each figure is the best that was seen.
struct MeasuredCeilings {
  std::map<std::string, double> peak_gflops;  ///< By precision.
  std::map<std::string, double> matrix_gflops;
  double peak_gbps = 0;
  std::vector<Level> levels;
  double launch_ms = 0;
  bool disturbed = false;  ///< Whether other work or unsteady results cast doubt on them.
  double copy_gbps = 0;

  Ceilings of(std::string_view precision) const;
  void take_best_of(const MeasuredCeilings& other);

  /// Whether its memory or its arithmetic is faster than the other's by more than the factor.
  bool exceeds(const MeasuredCeilings& other, double factor) const;
};

void to_json(Json& json, const MeasuredCeilings& ceilings);
void from_json(const Json& json, MeasuredCeilings& ceilings);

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
