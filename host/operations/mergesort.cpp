// SPDX-License-Identifier: BSD-3-Clause
// Keys in ascending order.
#include <algorithm>
#include <limits>

#include "operations/drawn.hpp"
#include "operations/operands.hpp"
#include "operations/signature.hpp"

namespace clsweep {
namespace {

const Signature mergesort_signature("mergesort", {{"n", 1 << 24}});

/// Draws any key. A quarter are INT_MIN or INT_MAX, which a design might mistake for its padding.
std::int32_t awkward_key(Random& random) {
  using Limits = std::numeric_limits<std::int32_t>;
  const std::uint32_t kind = random.below(8);
  if (kind < 2) {
    return kind == 0 ? Limits::min() : Limits::max();
  }
  return static_cast<std::int32_t>(random.next());
}

ValueSet in_order(const Array& keys) {
  const auto given = keys.as<std::int32_t>();
  std::vector sorted(given.begin(), given.end());
  std::ranges::sort(sorted);
  return {{{"keys", keys}}, {{"sorted", exactly(Array(std::move(sorted)))}}};
}

void add_mergesort_values(Case& result, Ingredients& ingredients) {
  require_room(result, mergesort_signature);
  const std::int64_t n = result.dimensions.at("n");
  const std::optional<Array> given = given_operand(ingredients, "keys", {n}, ElementType::i32);
  const Array timed =
      given ? *given : uniform_indices(ingredients, "keys", {n}, static_cast<std::uint32_t>(n));
  const Array awkward = drawn_as<std::int32_t>(seed_of(ingredients, "awkward"), {n}, awkward_key);
  parallel_for(2, [&](std::size_t set) {
    (set == 0 ? result.real : result.exact) = in_order(set == 0 ? timed : awkward);
  });
  result.summary = fmt::format("{} keys", n);
}

}  // namespace

const Operation mergesort{counting_items(mergesort_signature, {"n"}, "keys"), add_mergesort_values};

}  // namespace clsweep
