// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <memory>
#include <span>

#include "runtime/host_arrays.hpp"
#include "runtime/session.hpp"

namespace clsweep {

/// Rethrows the error being handled, as Unsupported if it is about XRT's memory banks. No query
/// gives the banks' sizes, so only making a buffer or passing it to a kernel reveals a full bank.
[[noreturn]] void rethrow_for_banks(const DeviceInfo& device, const cl::Error& error,
                                    std::string_view name, std::size_t bytes);

/// Creates a buffer in the device's own memory. Throws Unsupported if the memory bank is full.
cl::Buffer device_buffer(const Session& session, std::string_view name, std::size_t bytes);

/// Enqueues a fill. `pattern` must live until the command runs, because XRT reads it only then.
cl::Event enqueue_fill(const cl::CommandQueue& queue, const cl::Buffer& buffer,
                       std::span<const std::byte> pattern, std::size_t offset, std::size_t bytes,
                       const std::vector<cl::Event>& after = {});

/// Returns a static pattern of zeros whose size divides `bytes`.
std::span<const std::byte> zero_pattern(const DeviceInfo& device, std::size_t bytes);

/// Creates a buffer in the host's `memory`, and keeps that memory alive as long as the buffer.
cl::Buffer buffer_over(const Session& session, std::shared_ptr<char> memory, std::size_t bytes);

/// Maps a buffer into the host's memory for the object's lifetime. A CPU's driver copies nothing.
class Mapping {
 public:
  Mapping(cl::CommandQueue queue, cl::Buffer buffer, cl_map_flags flags, std::size_t bytes)
      : queue_(std::move(queue)),
        buffer_(std::move(buffer)),
        address_(queue_.enqueueMapBuffer(buffer_, CL_TRUE, flags, 0, bytes)) {}
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() {
    ::clEnqueueUnmapMemObject(queue_(), buffer_(), address_, 0, nullptr, nullptr);
    ::clFinish(queue_());
  }

  char* address() const { return static_cast<char*>(address_); }

 private:
  cl::CommandQueue queue_;
  cl::Buffer buffer_;
  void* address_;
};

/// Throws Unsupported if `bytes` are beyond the device's largest allocation.
void require_allocatable(const DeviceInfo& device, std::string_view name, std::size_t bytes);

/// Creates a buffer. On a CPU it lies in huge pages, and `fill` sets its contents without a
/// mapping; elsewhere `fill` is ignored. Throws Unsupported beyond the device's largest allocation.
cl::Buffer new_buffer(const Session& session, std::string_view name, std::size_t bytes,
                      const Filler& fill = {});

/// Fills buffers with zeros on all cores, where a CPU's driver would use one core.
class Zeroing {
 public:
  explicit Zeroing(const Session& session) : session_(session) {}

  cl::Event enqueue(const cl::Buffer& buffer, std::size_t bytes,
                    const std::vector<cl::Event>& after);

 private:
  const Session& session_;
  cl::Kernel kernel_;
};

}  // namespace clsweep
