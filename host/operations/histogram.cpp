// SPDX-License-Identifier: BSD-3-Clause
// How often each of the 256 values of a byte occurs.
#include <numbers>

#include "operations/drawn.hpp"
#include "operations/operands.hpp"
#include "operations/signature.hpp"

namespace clsweep {
namespace {

const Signature histogram_signature("histogram", {{"n", 1 << 26}});

/// Draws a nearly normal byte (mean 128, deviation 43), with the same result on every machine.
std::int64_t bell_shaped_byte(Random& random) {
  while (true) {
    const std::uint64_t bits = random.next();
    double sum = 0;  // A sum of four uniform numbers has a variance of a third.
    for (int shift = 0; shift < 64; shift += 16) {
      sum += static_cast<double>(bits >> shift & 0xffff) * 0x1p-16;
    }
    if (const double value = 128.5 + (sum - 2) * 43 * std::numbers::sqrt3;
        value >= 0 && value < 256) {
      return static_cast<std::int64_t>(value);
    }
  }
}

ValueSet counted(const Array& data) {
  std::vector<std::uint32_t> counts(256);
  for (const std::uint8_t value : data.as<std::uint8_t>()) {
    ++counts[value];
  }
  return {{{"data", data}}, {{"counts", exactly(Array(std::move(counts)))}}};
}

void add_histogram_values(Case& result, Ingredients& ingredients) {
  require_room(result, histogram_signature);
  const Shape shape{result.dimensions.at("n")};
  const std::uint64_t seed = seed_of(ingredients, "data");
  const std::optional<Array> given = given_operand(ingredients, "data", shape, ElementType::u8);
  result.real = counted(given ? *given : drawn_as<std::uint8_t>(seed, shape, bell_shaped_byte));
  // The first half is constant, which overflows a narrow counter and loses a racing increment.
  result.exact = counted(drawn_as<std::uint8_t>(seed, shape, [&](Random& random, std::int64_t at) {
    return at < shape[0] / 2 ? 255 : random.below(256);
  }));
  result.summary = fmt::format("{} bytes", shape[0]);
}

}  // namespace

const Operation histogram{counting_items(histogram_signature, {"n"}, "values"),
                          add_histogram_values};

}  // namespace clsweep
