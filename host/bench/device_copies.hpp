// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <map>

#include "model/case.hpp"
#include "runtime/session.hpp"

namespace clsweep {

/// Keeps uploaded arrays on the device for the next designs. No kernel is ever given these buffers,
/// so no design can spoil another design's operands.
class DeviceCopies {
 public:
  explicit DeviceCopies(const Session& session) : session_(session) {}

  /// Returns the copy of an array, which must not be empty. The first call uploads the array.
  const cl::Buffer& of(const Array& array) {
    const Key key = key_of(array);
    if (!copies_.contains(key)) {
      const auto [address, bytes] = key;
      const cl::Buffer buffer(session_.context(), CL_MEM_READ_ONLY, bytes);
      session_.queue().enqueueWriteBuffer(buffer, CL_TRUE, 0, bytes, address);
      copies_.emplace(key, Copy{array, buffer});
    }
    return copies_.at(key).buffer;
  }

  /// Frees the copies of all arrays that are not `wanted`.
  void keep_only(std::initializer_list<const Arrays*> wanted) {
    std::map<Key, Copy> kept;
    for (const Arrays* arrays : wanted) {
      for (const auto& [name, array] : *arrays) {
        kept.insert(copies_.extract(key_of(array)));
      }
    }
    copies_ = std::move(kept);
  }

  void clear() { copies_.clear(); }

  std::uint64_t bytes() const {
    std::uint64_t total = 0;
    for (const auto& [key, copy] : copies_) {
      total += key.second;
    }
    return total;
  }

 private:
  using Key = std::pair<const char*, std::size_t>;
  struct Copy {
    Array original;  ///< Holding the array keeps its address from being reused.
    cl::Buffer buffer;
  };

  static Key key_of(const Array& array) { return {array.bytes().data(), array.bytes().size()}; }

  const Session& session_;
  std::map<Key, Copy> copies_;
};

}  // namespace clsweep
