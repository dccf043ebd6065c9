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
  const cl::Buffer& of(const Array& array);

  /// Frees the copies of all arrays that are not `wanted`.
  void keep_only(std::initializer_list<const Arrays*> wanted);
  void clear() { copies_.clear(); }

  std::uint64_t bytes() const;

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
