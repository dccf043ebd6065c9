// SPDX-License-Identifier: BSD-3-Clause
#include "operations/operands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "arrays/npy.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"
#include "support/random.hpp"

namespace clsweep {
namespace {

/// Elements drawn from one random stream. Fixed, so that values do not depend on the thread count.
constexpr std::size_t stream_length = 1 << 16;

template <typename Real, typename Draw>
Array drawn_as(std::uint64_t seed, const Shape& shape, Draw draw) {
  std::vector<Real> values(
      std::reduce(shape.begin(), shape.end(), std::size_t{1}, std::multiplies()));
  parallel_ranges(values.size(), stream_length, [&](std::size_t begin, std::size_t end) {
    Random random(seed, begin);
    std::generate(values.data() + begin, values.data() + end,
                  [&] { return static_cast<Real>(draw(random)); });
  });
  return Array(std::move(values)).reshaped(shape);
}

template <typename Draw>
Array drawn(const Problem& problem, std::string_view name, const Shape& shape, Draw draw) {
  std::uint64_t seed = problem.options.seed;
  for (const char letter : name) {
    seed = Random(seed, static_cast<std::uint64_t>(letter)).next();
  }
  return problem.precision == ElementType::f32 ? drawn_as<float>(seed, shape, draw)
                                               : drawn_as<double>(seed, shape, draw);
}

/// A vector saved as one column or one row is still that vector.
Shape without_ones(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

void require_among(std::string_view flag, std::string_view name,
                   std::initializer_list<std::string_view> known) {
  if (std::find(known.begin(), known.end(), name) == known.end()) {
    refuse("{}: found '{}', expected one of {}", flag, name, fmt::join(known, ", "));
  }
}

}  // namespace

void require_known_names(const OperandOptions& options,
                         std::initializer_list<std::string_view> operands,
                         std::initializer_list<std::string_view> sizes) {
  for (const auto& [name, file] : options.files) {
    require_among("--operand", name, operands);
  }
  for (const auto& [name, size] : options.sizes) {
    require_among("--size", name, sizes);
    if (size < 0 || size > max_index) {
      refuse("--size: found {}={}, expected 0 to {}, the limit of 32-bit indices", name, size,
             max_index);
    }
  }
}

Array in_precision(std::span<const double> values, ElementType precision) {
  return precision == ElementType::f32 ? Array(std::vector<float>(values.begin(), values.end()))
                                       : Array(std::vector<double>(values.begin(), values.end()));
}

Array real_operand(const Problem& problem, std::string_view name, const Shape& shape) {
  const auto file = problem.options.files.find(name);
  if (file == problem.options.files.end()) {
    return drawn(problem, name, shape, [](Random& random) { return random.signed_unit(); });
  }
  const Array given = read_npy(file->second, problem.precision);
  if (without_ones(given.shape()) != without_ones(shape)) {
    refuse("operand {} in {}: found the shape ({}), expected ({})", name, file->second.string(),
           fmt::join(given.shape(), ", "), fmt::join(shape, ", "));
  }
  return given.reshaped(shape);
}

Array integer_operand(const Problem& problem, std::string_view name, const Shape& shape,
                      std::uint32_t largest) {
  return drawn(problem, name, shape, [=](Random& random) { return 1 + random.below(largest); });
}

}  // namespace clsweep
