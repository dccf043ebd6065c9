// SPDX-License-Identifier: BSD-3-Clause
#include <limits>

#include "model/expression.hpp"
#include "outcome.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace clsweep;
  // One-letter names put the extremes within a single mutation's reach.
  static const Scope names = {{"rows", 1000},
                              {"BLOCKDIM", 64},
                              {"z", 0},
                              {"l", std::numeric_limits<std::int64_t>::min()},
                              {"h", std::numeric_limits<std::int64_t>::max()}};
  const std::string text(fuzz::as_text(data, size));
  // The text is also the arguments of each function, whose names a fuzzer is slow to spell.
  for (const char* function : {"", "min", "max", "ceil_div", "round_up"}) {
    try {
      const std::int64_t value = evaluate(fmt::format("{}({})", function, text), names);
      fuzz::require(value == evaluate(fmt::format(" {} (\t{}\n) * 1", function, text), names),
                    "white space and a factor of one change nothing");
    } catch (const Refusal& refusal) {
      fuzz::require(std::string_view(refusal.what()).starts_with("in the expression"),
                    "a refusal names the expression");
    }
  }
  return 0;
}
