// SPDX-License-Identifier: BSD-3-Clause
#include "bench/gate.hpp"

namespace clsweep {
namespace {

// The kernel has one work-item and touches no memory, so the caches stay as they are.
constexpr const char* spin_source = R"(
kernel void spin(global uint* sink, int rounds) {
  uint state = rounds;
  for (int round = 0; round < rounds; ++round) state = state * state + round;
  if (state == 1) *sink = state;
}
)";

constexpr double usual_ms = 0.2;  // Enqueueing a launch takes about a twentieth of this.
constexpr cl_int most_usual_rounds = 1 << 22;
constexpr cl_int longest_stretch = 1 << 8;

double gap_ms(const cl::Event& opening, const std::vector<cl::Event>& events) {
  const cl_ulong opened = opening.getProfilingInfo<CL_PROFILING_COMMAND_END>();
  cl_ulong started = events.empty() ? opened : CL_ULONG_MAX;
  for (const cl::Event& event : events) {
    started = std::min(started, event.getProfilingInfo<CL_PROFILING_COMMAND_START>());
  }
  return static_cast<double>(std::max(started, opened) - opened) / 1e6;
}

}  // namespace

Gate::Gate(const Session& session)
    : session_(session),
      spin_(session.build_own(spin_source), "spin"),
      sink_(session.context(), CL_MEM_WRITE_ONLY, sizeof(cl_uint)) {
  spin_.setArg(0, sink_);
  close().wait();  // A first launch also loads the kernel.
  while (usual_rounds_ < most_usual_rounds && span_ms({close()}) < usual_ms) {
    usual_rounds_ *= 2;
  }
}

cl::Event Gate::close() {
  cl::Event opening;
  spin_.setArg(1, usual_rounds_ * stretch_);
  session_.queue().enqueueNDRangeKernel(spin_, cl::NullRange, 1, 1, nullptr, &opening);
  // ROCm submits each command as it is enqueued, and after a flush it waits for an idle device.
  if (!session_.info().is_rocm) {
    session_.queue().flush();
  }
  return opening;
}

std::optional<Gate::Timing> Gate::time(const Enqueue& enqueue) {
  const cl::Event opening = close();
  const std::vector<cl::Event> events = enqueue({opening});
  const bool in_time = opening.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_COMPLETE;
  const double time_ms = span_ms(events);
  opening.wait();
  if (!in_time && stretch_ < longest_stretch) {
    stretch_ = std::min(4 * stretch_, longest_stretch);
    return std::nullopt;
  }
  stretch_ = std::max(stretch_ / 2, 1);  // One hiccup of the host must not slow all later samples.
  return Timing{time_ms, gap_ms(opening, events)};
}

}  // namespace clsweep
