// SPDX-License-Identifier: BSD-3-Clause
#include "outcome.hpp"
#include "sparse/matlab.hpp"

/// The input follows a header of version 5, since that of 7.3 would hand it to HDF5. Its first byte
/// is that of a tag, which reveals the byte order.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace clsweep;
  const ElementType precision = fuzz::precision_for(size);
  std::string file(124, ' ');
  file.append(size > 0 && data[0] == 0 ? "\1\0MI" : "\0\1IM", 4).append(fuzz::as_text(data, size));
  fuzz::allow_refusal([&] {
    fuzz::require_sound(read_matlab(*open_bytes(fuzz::file_name, file), precision), precision);
  });
  return 0;
}
