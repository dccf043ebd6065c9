// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <memory>

#include "bench/device_copies.hpp"
#include "bench/host_buffer.hpp"
#include "runtime/session.hpp"

namespace clsweep {

/// A device buffer followed by a guard zone of poison. A read of the zone spoils the result, and a
/// write to it, even `+= 0`, changes its bits.
class GuardedBuffer : public Buffer {
 public:
  /// Throws Unsupported beyond the device's largest allocation or 32-bit indices. With `copies`,
  /// write() copies from the device's memory and uploads each array only once.
  GuardedBuffer(const Session& session, std::string_view name, ElementType type, std::size_t count,
                DeviceCopies* copies = nullptr);

  /// The first poison() or write() also poisons the guard zone. The constructor cannot, since XRT
  /// allows no transfer before a buffer becomes an argument and so gets its memory bank.
  void poison() override;
  void write(const Array& elements) override;

  Array read() const override;
  bool guard_is_intact() const override;
  void* handle() const override { return buffer_(); }

  const cl::Buffer& buffer() const { return buffer_; }

 private:
  void poison_guard_once();
  void upload(std::size_t offset, std::string_view bytes) const;
  std::shared_ptr<char> download(std::size_t offset, std::size_t bytes) const;
  void poison_range(std::size_t begin, std::size_t end) const;

  /// Returns the start of the guard zone's first page, which keeps transfers aligned.
  std::size_t guard_start() const;

  cl::CommandQueue queue_;
  bool needs_alignment_;
  bool fills_itself_;
  DeviceCopies* copies_;
  ElementType type_;
  std::size_t bytes_;
  std::size_t guard_bytes_;
  std::unique_ptr<HostBuffer> in_host_;  ///< The buffer's own memory, on a CPU device.
  cl::Buffer buffer_;
  bool is_guarded_ = false;
};

/// Makes a plain buffer, which lies in fenced memory on a CPU device.
cl::Buffer allocate(const Session& session, std::string_view name, std::size_t bytes);

}  // namespace clsweep
