// SPDX-License-Identifier: BSD-3-Clause
#include "opencl/device_copies.hpp"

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

std::uint64_t DeviceCopies::bytes() const {
  std::uint64_t total = 0;
  for (const auto& [key, copy] : copies_) {
    total += key.second;
  }
  return total;
}

}  // namespace clsweep
