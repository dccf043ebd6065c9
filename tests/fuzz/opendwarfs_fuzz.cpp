// SPDX-License-Identifier: BSD-3-Clause
#include "outcome.hpp"
#include "sparse/csr_text.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace clsweep;
  const ElementType precision = fuzz::precision_for(size);
  fuzz::allow_refusal([&] {
    const auto source = open_bytes(fuzz::file_name, fuzz::as_text(data, size));
    TextReader text(*source);
    for (const Csr& matrix : read_opendwarfs(text, precision)) {
      fuzz::require_sound(matrix, precision);
    }
  });
  return 0;
}
