// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <memory>

#include "arrays/array.hpp"
#include "runtime/session.hpp"

namespace clsweep {

/// A device buffer followed by a guard zone of poison: a signalling NaN, or a huge index. A read of
/// the zone spoils the result, and a write to it, even `+= 0`, changes its bits.
class GuardedBuffer {
 public:
  /// Throws Unsupported beyond the device's largest allocation or 32-bit indices.
  GuardedBuffer(const Session& session, std::string_view name, ElementType type, std::size_t count);

  /// These two also poison the guard zone, and one of them comes first. XRT places a buffer in a
  /// memory bank when it becomes an argument, so there must be no transfer before that.
  void poison() const;
  void write(const Array& elements) const;

  /// The same from a buffer of the elements alone.
  void copy(const cl::Buffer& elements) const;

  /// The elements alone.
  void rewrite(const Array& elements) const { write(0, elements.bytes()); }

  Array read() const;
  bool guard_is_intact() const;

  const cl::Buffer& buffer() const { return buffer_; }
  std::size_t bytes() const { return bytes_; }

 private:
  void write(std::size_t offset, std::string_view bytes) const;
  void poison_from(std::size_t offset) const;
  std::shared_ptr<char> read(std::size_t offset, std::size_t bytes) const;

  /// The page on which the guard zone begins, so that transfers are aligned on the device too.
  std::size_t guard_start() const;

  cl::CommandQueue queue_;
  bool needs_alignment_;
  bool fills_itself_;
  ElementType type_;
  std::size_t bytes_;
  std::size_t guard_bytes_;
  cl::Buffer buffer_;
};

/// On a CPU device the memory has huge pages, and unmapped fences that turn a far stray access
/// into a crash instead of silent damage.
cl::Buffer allocate(const Session& session, std::size_t bytes);

}  // namespace clsweep
