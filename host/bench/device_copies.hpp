// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <map>

#include "model/case.hpp"
#include "runtime/session.hpp"

namespace clsweep {

/// Arrays that have crossed the bus once, for the next designs that need them. No kernel is ever
/// given one of these buffers, so none can spoil the operands of another.
class DeviceCopies {
 public:
  explicit DeviceCopies(const Session& session) : session_(session) {}

  /// Uploads the array, which must not be empty, unless it is there already.
  const cl::Buffer& of(const Array& array);

  /// Frees the copies of all other arrays.
  void keep_only(std::initializer_list<const Arrays*> wanted);
  void clear() { copies_.clear(); }

  std::uint64_t bytes() const;

 private:
  using Key = std::pair<const char*, std::size_t>;
  struct Copy {
    Array original;  ///< Keeps its address from being reused.
    cl::Buffer buffer;
  };

  static Key key_of(const Array& array) { return {array.bytes().data(), array.bytes().size()}; }

  const Session& session_;
  std::map<Key, Copy> copies_;
};

}  // namespace clsweep
