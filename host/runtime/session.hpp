// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string>
#include <vector>

#include "runtime/devices.hpp"
#include "support/crew.hpp"

namespace clsweep {

/// A kernel that takes longer than this gains nothing from the calling thread.
inline constexpr double longest_on_calling_thread_ms = 0.25;

struct BuiltProgram {
  cl::Program program;
  std::string log;
  std::optional<std::string> failure;
};

/// One device, ready for work.
class Session {
 public:
  explicit Session(DeviceInfo info);

  /// Uses the device and the context of a caller's queue, and the queue itself if it is in order.
  explicit Session(const cl::CommandQueue& queue);

  /// Gives a session of the same processor that runs kernels on the calling thread, if the driver
  /// has one. Handing a kernel to PoCL's threads takes longer than a small kernel does.
  std::optional<Session> on_calling_thread() const;

  /// The threads that help the calling thread. Any other session has no crew, and gives null.
  Crew* crew() const { return crew_.get(); }

  const DeviceInfo& info() const { return info_; }
  const cl::Device& device() const { return device_; }
  const cl::Context& context() const { return context_; }

  /// The memory that buffers can take.
  std::uint64_t available_bytes() const;

  /// Whether the device works in the host's memory.
  bool shares_memory() const { return info_.type == "cpu" && !info_.emulated; }

  /// The alignment of a buffer's start, in bytes. Kernels may rely on it.
  std::size_t alignment() const { return alignment_; }

  /// The in-order queue. It has profiling, unless the session was made from a caller's queue.
  const cl::CommandQueue& queue() const { return queue_; }

  /// Returns a queue for each of `parts` launches that may run at the same time.
  std::vector<cl::CommandQueue> concurrent_queues(std::size_t parts) const;

  BuiltProgram build(const std::string& source, const std::string& options) const;

  /// Builds one of clsweep's own kernels, and throws with the log if the build fails.
  cl::Program build_own(const std::string& source, const std::string& options = "") const;

  cl::Program load(std::string_view binary, const std::string& options) const;

 private:
  DeviceInfo info_;
  cl::Device device_;
  cl::Context context_;
  cl::CommandQueue queue_;
  std::size_t alignment_ = device_.getInfo<CL_DEVICE_MEM_BASE_ADDR_ALIGN>() / 8;
  std::shared_ptr<Crew> crew_;
};

/// Waits for the events, and returns the device's time from the first start to the last end.
double span_ms(const std::vector<cl::Event>& events);

}  // namespace clsweep
