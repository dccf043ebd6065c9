// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <algorithm>
#include <numeric>

#include "operations/operation.hpp"
#include "support/parallel.hpp"
#include "support/random.hpp"

namespace clsweep {

/// Elements drawn from one random stream. Fixed, so that values do not depend on the thread count.
inline constexpr std::size_t stream_length = 1 << 16;

inline std::uint64_t seed_of(const Recipe& recipe, std::string_view name) {
  std::uint64_t seed = recipe.options.seed;
  for (const char letter : name) {
    seed = Random(seed, static_cast<std::uint64_t>(letter)).next();
  }
  return seed;
}

/// `draw` makes an element from a Random, and may also take the element's index.
template <typename T, typename Draw>
Array drawn_as(std::uint64_t seed, const Shape& shape, Draw draw) {
  std::vector<T> values(std::reduce(shape.begin(), shape.end(), std::size_t{1}, std::multiplies()));
  parallel_ranges(values.size(), stream_length, [&](std::size_t begin, std::size_t end) {
    Random random(seed, begin);
    for (std::size_t index = begin; index < end; ++index) {
      if constexpr (std::is_invocable_v<Draw, Random&>) {
        values[index] = static_cast<T>(draw(random));
      } else {
        values[index] = static_cast<T>(draw(random, static_cast<std::int64_t>(index)));
      }
    }
  });
  return Array(std::move(values)).reshaped(shape);
}

/// In the recipe's precision, and from the stream of that name.
template <typename Draw>
Array drawn(const Recipe& recipe, std::string_view name, const Shape& shape, Draw draw) {
  const std::uint64_t seed = seed_of(recipe, name);
  return recipe.precision == ElementType::f32 ? drawn_as<float>(seed, shape, draw)
                                              : drawn_as<double>(seed, shape, draw);
}

}  // namespace clsweep
