// SPDX-License-Identifier: BSD-3-Clause
#include "runtime/session.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/memory.hpp"

namespace clsweep {

Session::Session(DeviceInfo info)
    : info_(std::move(info)),
      device_(device_matching(info_)),
      context_(device_),
      queue_(context_, device_, CL_QUEUE_PROFILING_ENABLE) {}

Session::Session(const cl::CommandQueue& queue)
    : device_(queue.getInfo<CL_QUEUE_DEVICE>()),
      context_(queue.getInfo<CL_QUEUE_CONTEXT>()),
      queue_((queue.getInfo<CL_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0
                 ? queue
                 : cl::CommandQueue(context_, device_)) {
  info_ = info_of(device_);
}

std::optional<Session> Session::on_calling_thread() const {
  const auto found =
      info_.is_pocl() && info_.type == "cpu" ? calling_thread_beside(device_) : std::nullopt;
  if (!found) {
    return std::nullopt;
  }
  const auto profiling = queue_.getInfo<CL_QUEUE_PROPERTIES>() & CL_QUEUE_PROFILING_ENABLE;
  Session session(cl::CommandQueue(cl::Context(*found), *found, profiling));
  session.crew_ = Crew::shared(info_.compute_units);
  return session;
}

std::uint64_t Session::available_bytes() const {
  const bool in_host_memory = info_.type == "cpu" || info_.emulated;
  return in_host_memory ? std::min(info_.memory_bytes, free_memory_bytes()) : info_.memory_bytes;
}

std::vector<cl::CommandQueue> Session::concurrent_queues(std::size_t parts) const {
  if (parts == 1) {
    return {queue_};
  }
  // Intel's FPGA runtime runs kernels side by side only from separate queues, and a crew's
  // threads must not share one.
  const cl_command_queue_properties out_of_order =
      info_.target() == "intel-fpga" || crew_
          ? 0
          : device_.getInfo<CL_DEVICE_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
  std::vector<cl::CommandQueue> queues;
  while (queues.size() < parts) {
    queues.push_back(
        out_of_order != 0 && !queues.empty()
            ? queues.front()
            : cl::CommandQueue(context_, device_, CL_QUEUE_PROFILING_ENABLE | out_of_order));
  }
  return queues;
}

BuiltProgram Session::build(const std::string& source, const std::string& options) const {
  BuiltProgram built{cl::Program(context_, source), "", std::nullopt};
  try {
    built.program.build({device_}, options.c_str());
  } catch (const cl::Error& error) {
    built.failure = describe(error);
  }
  built.log = unpadded(built.program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_));
  return built;
}

cl::Program Session::build_own(const std::string& source, const std::string& options) const {
  // PoCL prints a count of warnings, which wide vectors cause on a processor with narrow ones.
  const BuiltProgram built = build(source, options + " -w");
  if (built.failure) {
    throw std::runtime_error(
        fmt::format("a probe did not build: {} {}", *built.failure, built.log));
  }
  return built.program;
}

cl::Program Session::load(std::string_view binary, const std::string& options) const {
  const cl::Program::Binaries binaries(1, std::vector<unsigned char>(binary.begin(), binary.end()));
  cl::Program program(context_, {device_}, binaries);
  // The options of an FPGA's binary were for the vendor's compiler, which the runtime is not.
  program.build({device_}, info_.is_fpga() ? "" : options.c_str());
  return program;
}

double span_ms(const std::vector<cl::Event>& events) {
  if (events.empty()) {
    return 0;
  }
  cl::WaitForEvents(events);
  cl_ulong start = CL_ULONG_MAX;
  cl_ulong end = 0;
  for (const cl::Event& event : events) {
    start = std::min(start, event.getProfilingInfo<CL_PROFILING_COMMAND_START>());
    end = std::max(end, event.getProfilingInfo<CL_PROFILING_COMMAND_END>());
  }
  if (end < start) {
    throw std::runtime_error("the device's clock ran backwards");
  }
  return static_cast<double>(end - start) / 1e6;
}

}  // namespace clsweep
