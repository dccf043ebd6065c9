// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <algorithm>
#include <numeric>

#include "operations/operation.hpp"
#include "support/parallel.hpp"
#include "support/random.hpp"

namespace clsweep {

/// A random stream has a fixed length, so that values do not depend on the number of threads.
inline constexpr std::size_t stream_length = 1 << 16;

inline std::uint64_t seed_of(const Ingredients& ingredients, std::string_view name) {
  std::uint64_t seed = ingredients.options.seed;
  for (const char letter : name) {
    seed = Random(seed, static_cast<std::uint64_t>(letter)).next();
  }
  return seed;
}

/// Makes each element by calling `draw` with a Random, and with the index if `draw` takes one.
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

/// Draws an array in the case's precision, from the random stream called `name`.
template <typename Draw>
Array drawn(const Ingredients& ingredients, std::string_view name, const Shape& shape, Draw draw) {
  const std::uint64_t seed = seed_of(ingredients, name);
  return ingredients.precision == ElementType::f32 ? drawn_as<float>(seed, shape, draw)
                                                   : drawn_as<double>(seed, shape, draw);
}

}  // namespace clsweep
