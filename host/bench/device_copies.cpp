// SPDX-License-Identifier: BSD-3-Clause
#include "bench/device_copies.hpp"

namespace clsweep {

const cl::Buffer& DeviceCopies::of(const Array& array) {
  const Key key = key_of(array);
  if (!copies_.contains(key)) {
    const auto [address, bytes] = key;
    const cl::Buffer buffer(session_.context(), CL_MEM_READ_ONLY, bytes);
    session_.queue().enqueueWriteBuffer(buffer, CL_TRUE, 0, bytes, address);
    copies_.emplace(key, Copy{array, buffer});
  }
  return copies_.at(key).buffer;
}

void DeviceCopies::keep_only(std::initializer_list<const Arrays*> wanted) {
  std::map<Key, Copy> kept;
  for (const Arrays* arrays : wanted) {
    for (const auto& [name, array] : *arrays) {
      kept.insert(copies_.extract(key_of(array)));
    }
  }
  copies_ = std::move(kept);
}

std::uint64_t DeviceCopies::bytes() const {
  std::uint64_t total = 0;
  for (const auto& [key, copy] : copies_) {
    total += key.second;
  }
  return total;
}

}  // namespace clsweep
