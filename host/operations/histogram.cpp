// SPDX-License-Identifier: BSD-3-Clause
// How often each of the 256 values of a byte occurs.
#include <numbers>

#include "operations/drawn.hpp"
#include "operations/operands.hpp"
#include "operations/signature.hpp"

namespace clsweep {
namespace {

const Signature histogram_signature("histogram", {{"n", 1 << 26}});

/// Close to normal around 128, with a deviation of 43, and the same on every machine.
std::int64_t bell_shaped_byte(Random& random) {
  while (true) {
    const std::uint64_t bits = random.next();
    double sum = 0;  // Of four uniform numbers, which has a variance of a third.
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

Work histogram_work(const Recipe& recipe) {
  Work work = work_from_positive(histogram_signature, recipe);
  work.items = element_count({"n"}, work.dimensions);
  work.unit = "values";
  return work;
}

void add_histogram_values(Case& result, Recipe& recipe) {
  require_room(result, histogram_signature);
  const Shape shape{result.dimensions.at("n")};
  const std::uint64_t seed = seed_of(recipe, "data");
  const std::optional<Array> given = given_operand(recipe, "data", shape, ElementType::u8);
  result.real = counted(given ? *given : drawn_as<std::uint8_t>(seed, shape, bell_shaped_byte));
  // The first half is constant, which overflows a narrow counter and loses a racing increment.
  result.exact = counted(drawn_as<std::uint8_t>(seed, shape, [&](Random& random, std::int64_t at) {
    return at < shape[0] / 2 ? 255 : random.below(256);
  }));
  result.summary = fmt::format("{} bytes", shape[0]);
}

}  // namespace

const Operation histogram{histogram_work, add_histogram_values};

}  // namespace clsweep
