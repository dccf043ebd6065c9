// SPDX-License-Identifier: BSD-3-Clause
// Takes the place of support/memory.cpp at link time. With a machine's real memory, a header that
// declares a billion empty rows is valid, and the fuzzer would spend its time allocating them.
// With this, any allocation that escapes require_memory() trips libFuzzer's own limit.
#include "support/error.hpp"
#include "support/memory.hpp"

namespace clsweep {

std::uint64_t free_memory_bytes() {
  return 4 << 20;
}

void require_memory(std::uint64_t bytes, std::string_view what) {
  if (bytes > free_memory_bytes()) {
    refuse("{} needs {} of memory", what, format_bytes(bytes));
  }
}

std::string format_bytes(std::uint64_t bytes) {
  return fmt::format("{} bytes", bytes);
}

}  // namespace clsweep
