// SPDX-License-Identifier: BSD-3-Clause
#include "operations/operands.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "operations/drawn.hpp"
#include "sparse/dense.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"
#include "support/memory.hpp"

namespace clsweep {
namespace {

template <typename Real>
Array with_zeros_and_signs(const Array& array, std::uint64_t seed) {
  const std::span<const Real> given = array.as<Real>();
  return drawn_as<Real>(seed, array.shape(), [given](Random& random, std::int64_t index) {
    const auto draw = static_cast<int>(random.next() % 16);
    return draw < 2 ? 0 : given[index] * static_cast<Real>(draw % 2 * 2 - 1);
  });
}

/// A vector saved as one column or one row is still that vector.
Shape without_ones(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

bool contains_nan(const Array& array) {
  const auto has_nan = [](auto elements) {
    return std::ranges::any_of(elements, [](double value) { return std::isnan(value); });
  };
  return visit_elements(array, has_nan);
}

void require_among(std::string_view flag, std::string_view name,
                   const std::vector<std::string_view>& known) {
  if (std::ranges::count(known, name) == 0) {
    refuse("{}: found '{}', expected one of {}", flag, name, fmt::join(known, ", "));
  }
}

}  // namespace

void require_known_names(const OperandOptions& options,
                         const std::vector<std::string_view>& operands,
                         const std::vector<std::string_view>& sizes) {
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

std::int64_t size_or(const OperandOptions& options, std::string_view name, std::int64_t fallback) {
  const auto found = options.sizes.find(name);
  return found != options.sizes.end() ? found->second : fallback;
}

std::int64_t positive_size_or(const OperandOptions& options, std::string_view name,
                              std::int64_t fallback) {
  const std::int64_t size = size_or(options, name, fallback);
  if (size == 0) {
    refuse("found {} = 0, expected at least 1", name);
  }
  return size;
}

const fs::path* file_of(const Ingredients& ingredients, std::string_view name) {
  const auto found = ingredients.options.files.find(name);
  return found != ingredients.options.files.end() ? &found->second : nullptr;
}

Array read_operand(const Ingredients& ingredients, std::string_view name, ElementType type,
                   Missing missing) {
  const auto [entry, is_new] = ingredients.already_read.try_emplace(std::string(name));
  Array& array = entry->second;
  // A file with a forbidden NaN is read again, so that the reader refuses the NaN by its position.
  if (is_new || array.type() != type || (missing == Missing::refused && contains_nan(array))) {
    array = read_dense(*file_of(ingredients, name), type, name, missing);
  }
  return array;
}

std::pair<std::int64_t, std::int64_t> extents_or(const Ingredients& ingredients,
                                                 std::string_view name, std::int64_t rows,
                                                 std::int64_t cols) {
  const fs::path* file = file_of(ingredients, name);
  if (file == nullptr) {
    return {rows, cols};
  }
  const Shape shape = read_operand(ingredients, name, ingredients.precision).shape();
  if (shape.empty() || shape.size() > 2) {
    refuse("operand {} in {}: found {} dimensions, expected a matrix", name, file->string(),
           shape.size());
  }
  return {shape[0], shape.size() == 2 ? shape[1] : 1};
}

void require_room(const Case& result, const Integers& outputs, Integers operands) {
  operands.insert(outputs.begin(), outputs.end());
  for (const auto& [name, elements] : operands) {
    if (elements > max_index) {
      refuse("{} would have {} elements, expected at most {}, the limit of 32-bit indices", name,
             elements, max_index);
    }
  }
  // Each set has the operands, and an expected value and a bound for each element of an output.
  auto bytes = static_cast<std::uint64_t>(result.bytes);
  for (const auto& [name, elements] : outputs) {
    bytes += 2 * sizeof(double) * elements;
  }
  require_memory(3 * bytes, "this problem");
}

void add_dense_operand(Case& result, const Ingredients& ingredients, const std::string& name,
                       const Shape& shape, std::uint32_t largest) {
  result.real.operands[name] = real_operand(ingredients, name, shape);
  result.exact.operands[name] = integer_operand(ingredients, name, shape, largest);
}

Array real_operand(const Ingredients& ingredients, std::string_view name, const Shape& shape) {
  const std::optional<Array> given = given_operand(ingredients, name, shape, ingredients.precision);
  return given
             ? *given
             : drawn(ingredients, name, shape, [](Random& random) { return random.signed_unit(); });
}

std::optional<Array> given_operand(const Ingredients& ingredients, std::string_view name,
                                   const Shape& shape, ElementType type, Missing missing) {
  const fs::path* file = file_of(ingredients, name);
  if (file == nullptr) {
    return std::nullopt;
  }
  const Array given = naming_file(fmt::format("operand {}", name),
                                  [&] { return read_operand(ingredients, name, type, missing); });
  if (without_ones(given.shape()) != without_ones(shape)) {
    refuse("operand {} in {}: found the shape ({}), expected ({})", name, file->string(),
           fmt::join(given.shape(), ", "), fmt::join(shape, ", "));
  }
  return given.reshaped(shape);
}

Array integer_operand(const Ingredients& ingredients, std::string_view name, const Shape& shape,
                      std::uint32_t largest) {
  return drawn(ingredients, name, shape, [=](Random& random) { return 1 + random.below(largest); });
}

void add_mixed_values(Case& result, const Ingredients& ingredients, const std::string& output,
                      const std::function<Array(const Arrays&)>& reference) {
  for (const auto& [name, array] : result.exact.operands) {
    if (result.mixed.operands.contains(name)) {
      continue;  // The call for an earlier output has added this operand.
    }
    const std::uint64_t seed = seed_of(ingredients, name + " mixed");
    if (array.type() == ElementType::f32) {
      result.mixed.operands[name] = with_zeros_and_signs<float>(array, seed);
    } else if (array.type() == ElementType::f64) {
      result.mixed.operands[name] = with_zeros_and_signs<double>(array, seed);
    } else {
      result.mixed.operands[name] = array;
    }
  }
  const Expectation& exact = result.exact.outputs.at(output);
  result.mixed.outputs[output] = {reference(result.mixed.operands).reshaped(exact.values.shape()),
                                  exact.bounds};
}

Array uniform_indices(const Ingredients& ingredients, std::string_view name, const Shape& shape,
                      std::uint32_t extent) {
  return drawn_as<std::int32_t>(seed_of(ingredients, name), shape,
                                [=](Random& random) { return random.below(extent); });
}

}  // namespace clsweep
