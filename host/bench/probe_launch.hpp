// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <algorithm>
#include <bit>

#include "bench/guarded_buffer.hpp"
#include "runtime/buffers.hpp"
#include "support/stopwatch.hpp"

// What the probes of a device's ceilings share.
namespace clsweep {

/// PoCL from version 4 on turns a loop that all work-items run alike inside out, and then keeps its
/// variables in memory. A count that seems to depend on the work-item prevents that.
inline constexpr const char* probe_preamble =
    "#define OWN(count) ((count) + (int)(get_global_id(0) >> 31))\n";

/// One work-item on a CPU, which has its own vectors.
inline std::size_t probe_group_size(const DeviceInfo& device) {
  return device.type == "cpu" ? 1
                              : std::bit_floor(std::min<std::size_t>(device.max_group_size, 256));
}

/// How often all of a work-item's loops together may go round. Mesa's llvmpipe silently leaves them
/// at its LP_MAX_TGSI_LOOP_ITERATIONS, and a probe would count work that never ran.
inline std::size_t most_iterations(const DeviceInfo& device) {
  return device.name.starts_with("llvmpipe") ? 65'535 : SIZE_MAX;
}

inline double launch_ms(const Session& session, const cl::Kernel& kernel, std::size_t groups) {
  const std::size_t group_size = probe_group_size(session.info());
  std::vector<cl::Event> done(1);
  session.queue().enqueueNDRangeKernel(kernel, cl::NullRange, groups * group_size, group_size,
                                       nullptr, done.data());
  return span_ms(done);
}

/// The fastest of as many runs as fit the time, and at least two.
template <typename Run>
double fastest_ms(double seconds, Run run) {
  const Stopwatch stopwatch;
  double fastest = run();
  do {
    fastest = std::min(fastest, run());
  } while (stopwatch.seconds() < seconds);
  return fastest;
}

inline cl::Buffer zeros(const Session& session, std::size_t bytes) {
  cl::Buffer buffer = allocate(session, "a probe's buffer", bytes);
  const std::array<cl_uint, 1> pattern{};
  enqueue_fill(session.queue(), buffer, std::as_bytes(std::span(pattern)), 0, bytes);
  session.queue().finish();
  return buffer;
}

}  // namespace clsweep
