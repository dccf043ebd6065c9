// SPDX-License-Identifier: BSD-3-Clause
#include "runtime/buffers.hpp"

#include <algorithm>
#include <numeric>

#include "support/arithmetic.hpp"
#include "support/memory.hpp"

namespace clsweep {
namespace {

constexpr cl_ulong zeroed_by_an_item = 1 << 18;

constexpr const char* zeroing_source = R"(
kernel void zero(global uchar* bytes, ulong count, ulong each) {
  const ulong end = min(count, (get_global_id(0) + 1) * each);
  ulong at = get_global_id(0) * each;
  for (; at + sizeof(uint16) <= end; at += sizeof(uint16)) *(global uint16*)(bytes + at) = 0;
  for (; at < end; ++at) bytes[at] = 0;
}
)";

}  // namespace

void rethrow_for_banks(const DeviceInfo& device, const cl::Error& error, std::string_view name,
                       std::size_t bytes) {
  // XRT has these codes for any exception of the driver below it.
  if (device.is_xrt() &&
      (error.err() == CL_OUT_OF_RESOURCES || error.err() == CL_OUT_OF_HOST_MEMORY)) {
    throw Unsupported(fmt::format(
        "{} takes {}, and its memory bank has no room for that ({}); `clsweep compile --banks` "
        "chooses the banks",
        name, format_bytes(bytes), describe(error)));
  }
  if (device.is_xrt() && error.err() == CL_MEM_OBJECT_ALLOCATION_FAILURE) {
    throw Unsupported(
        fmt::format("{} is passed to arguments that are linked to different memory banks ({})",
                    name, describe(error)));
  }
  throw;
}

cl::Buffer device_buffer(const Session& session, std::string_view name, std::size_t bytes) {
  try {
    return {session.context(), CL_MEM_READ_WRITE, bytes};
  } catch (const cl::Error& error) {
    rethrow_for_banks(session.info(), error, name, bytes);
  }
}

cl::Event enqueue_fill(const cl::CommandQueue& queue, const cl::Buffer& buffer,
                       std::span<const std::byte> pattern, std::size_t offset, std::size_t bytes,
                       const std::vector<cl::Event>& after) {
  // The C++ binding would pass the address of its own copy.
  std::vector<cl_event> awaited;
  std::ranges::transform(after, std::back_inserter(awaited), &cl::Event::get);
  cl::Event event;
  const cl_int status =
      ::clEnqueueFillBuffer(queue(), buffer(), pattern.data(), pattern.size(), offset, bytes,
                            awaited.size(), after.empty() ? nullptr : awaited.data(), &event());
  if (status != CL_SUCCESS) {
    throw cl::Error(status, "clEnqueueFillBuffer");
  }
  return event;
}

std::span<const std::byte> zero_pattern(const DeviceInfo& device, std::size_t bytes) {
  static constexpr std::array<std::byte, 128> widest{};
  // A board's runtime fills on the host, with one copy for each pattern.
  return std::span(widest).first(device.is_fpga() ? std::gcd(bytes, widest.size()) : 1);
}

cl::Buffer buffer_over(const Session& session, std::shared_ptr<char> memory, std::size_t bytes) {
  cl::Buffer buffer(session.context(), CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes,
                    memory.get());
  // The driver may hold the buffer for a while after its last command.
  buffer.setDestructorCallback(
      [](cl_mem /*buffer*/, void* owned) { delete static_cast<std::shared_ptr<char>*>(owned); },
      new std::shared_ptr<char>(std::move(memory)));
  return buffer;
}

void require_allocatable(const DeviceInfo& device, std::string_view name, std::size_t bytes) {
  if (bytes > device.max_buffer_bytes) {
    throw Unsupported(fmt::format("{} takes {}, and the device allocates at most {} at once", name,
                                  format_bytes(bytes), format_bytes(device.max_buffer_bytes)));
  }
}

cl::Buffer new_buffer(const Session& session, std::string_view name, std::size_t bytes,
                      const Filler& fill) {
  require_allocatable(session.info(), name, bytes);
  bytes = std::max<std::size_t>(bytes, 1);
  if (!session.shares_memory()) {
    return device_buffer(session, name, bytes);
  }
  const std::shared_ptr<char> memory = raw_memory(bytes);
  if (fill) {
    fill(memory.get());
  }
  return buffer_over(session, memory, bytes);
}

cl::Event Zeroing::enqueue(const cl::Buffer& buffer, std::size_t bytes,
                           const std::vector<cl::Event>& after) {
  if (!session_.shares_memory() || bytes <= zeroed_by_an_item) {
    return enqueue_fill(session_.queue(), buffer, zero_pattern(session_.info(), bytes), 0, bytes,
                        after);
  }
  if (kernel_() == nullptr) {
    kernel_ = cl::Kernel(session_.build_own(zeroing_source), "zero");
  }
  cl::Event event;
  kernel_.setArg(0, buffer);
  kernel_.setArg(1, cl_ulong{bytes});
  kernel_.setArg(2, zeroed_by_an_item);
  session_.queue().enqueueNDRangeKernel(kernel_, cl::NullRange, ceil_div(bytes, zeroed_by_an_item),
                                        1, &after, &event);
  return event;
}

}  // namespace clsweep
