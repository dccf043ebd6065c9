// SPDX-License-Identifier: BSD-3-Clause
#include "outcome.hpp"
#include "sparse/rutherford_boeing.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  clsweep::fuzz::check_text_reader(data, size, clsweep::read_rutherford_boeing);
  return 0;
}
