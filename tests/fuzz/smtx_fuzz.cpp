// SPDX-License-Identifier: BSD-3-Clause
#include "outcome.hpp"
#include "sparse/csr_text.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace clsweep;
  fuzz::check_text_reader(data, size,
                          [](TextReader& text, ElementType) { return read_smtx(text); });
  return 0;
}
