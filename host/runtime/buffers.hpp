// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "runtime/session.hpp"

namespace clsweep {

/// What to say if the error, from making a buffer or passing it to a kernel, is about XRT's memory
/// banks. Their sizes are in no answer of the device's.
std::optional<std::string> bank_problem(const DeviceInfo& device, const cl::Error& error,
                                        std::string_view name, std::size_t bytes);

/// A buffer in the device's own memory. Throws Unsupported if its memory bank is full.
cl::Buffer device_buffer(const Session& session, std::string_view name, std::size_t bytes);

/// XRT reads the pattern only when the command runs, so it must live until then.
cl::Event enqueue_fill(const cl::CommandQueue& queue, const cl::Buffer& buffer,
                       std::span<const std::byte> pattern, std::size_t offset, std::size_t bytes,
                       const std::vector<cl::Event>& after = {});

/// A pattern of zeros that divides `bytes` and lives for ever.
std::span<const std::byte> zero_pattern(const DeviceInfo& device, std::size_t bytes);

/// A buffer in that memory, which it keeps alive.
cl::Buffer buffer_over(const Session& session, std::shared_ptr<char> memory, std::size_t bytes);

/// Hands a buffer's memory to the host while it lives. A CPU's driver copies nothing for that.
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

/// Writes a buffer's contents to the memory that it is given.
using Filler = std::function<void(char*)>;

/// On a CPU it is in huge pages, and `fill` sets its contents, which saves mapping it. They are
/// otherwise undefined. Throws Unsupported beyond the device's largest allocation.
cl::Buffer new_buffer(const Session& session, std::string_view name, std::size_t bytes,
                      const Filler& fill = {});

/// Fills buffers with zeros. A CPU's driver would do that on one core.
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
