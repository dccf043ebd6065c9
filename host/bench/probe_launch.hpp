// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <algorithm>
#include <bit>

#include "bench/guarded_buffer.hpp"
#include "runtime/buffers.hpp"
#include "support/stopwatch.hpp"

// The probes of a device's ceilings share these helpers.
namespace clsweep {

/// PoCL from version 4 on turns a loop that all work-items run alike inside out, and then keeps its
/// variables in memory. A count that seems to depend on the work-item prevents that.
inline constexpr const char* probe_preamble =
    "#define OWN(count) ((count) + (int)(get_global_id(0) >> 31))\n";

/// A group has one work-item on a CPU, since the kernels for CPUs use explicit vectors.
inline std::size_t probe_group_size(const DeviceInfo& device) {
  return device.type == "cpu" ? 1
                              : std::bit_floor(std::min<std::size_t>(device.max_group_size, 256));
}

/// Returns how often all of a work-item's loops together may go round. Mesa's llvmpipe silently
/// leaves loops at LP_MAX_TGSI_LOOP_ITERATIONS, and a probe would count work that never ran.
inline std::size_t most_iterations(const DeviceInfo& device) {
  return device.name.starts_with("llvmpipe") ? 65'535 : SIZE_MAX;
}

template <typename... Arguments>
cl::Kernel kernel_with(const cl::Program& program, const char* name,
                       const Arguments&... arguments) {
  cl::Kernel kernel(program, name);
  cl_uint position = 0;
  (kernel.setArg(position++, arguments), ...);
  return kernel;
}

inline double launch_ms(const Session& session, const cl::Kernel& kernel, std::size_t groups) {
  const std::size_t group_size = probe_group_size(session.info());
  std::vector<cl::Event> done(1);
  session.queue().enqueueNDRangeKernel(kernel, cl::NullRange, groups * group_size, group_size,
                                       nullptr, done.data());
  return span_ms(done);
}

/// Repeats `run` for `seconds`, and at least twice. Returns the fastest time.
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
