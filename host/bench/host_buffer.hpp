// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <memory>

#include "bench/contestant.hpp"
#include "runtime/host_arrays.hpp"

namespace clsweep {

/// Allocates huge pages between unmapped fences, so that a far stray access crashes at once.
std::shared_ptr<char> fenced_memory(std::size_t bytes);

/// `memory` must be aligned to eight bytes.
void fill_with_poison(char* memory, std::size_t bytes, ElementType type);

/// An array in the host's memory, for a library or for a device that is the host's processor.
class HostBuffer : public Buffer {
 public:
  /// Allocates `spare_bytes` behind the elements, for a guard zone.
  HostBuffer(ElementType type, std::size_t count, std::size_t spare_bytes = 0)
      : type_(type), count_(count), memory_(fenced_memory(count * size_of(type) + spare_bytes)) {}

  void poison() override { fill_with_poison(memory_.get(), count_ * size_of(type_), type_); }
  void write(const Array& elements) override { copy_in_parallel(elements.bytes(), memory_.get()); }
  Array read() const override;
  void* handle() const override { return memory_.get(); }

  const std::shared_ptr<char>& memory() const { return memory_; }

 private:
  ElementType type_;
  std::size_t count_;
  std::shared_ptr<char> memory_;
};

}  // namespace clsweep
