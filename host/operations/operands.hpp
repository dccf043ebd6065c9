// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "arrays/stored_array.hpp"
#include "operations/operation.hpp"

namespace clsweep {

/// Refuses an --operand or a --size that the operation does not have, and a size out of range.
void require_known_names(const OperandOptions& options,
                         const std::vector<std::string_view>& operands,
                         const std::vector<std::string_view>& sizes);

std::int64_t size_or(const OperandOptions& options, std::string_view name, std::int64_t fallback);

/// Works like size_or, but refuses a size of 0.
std::int64_t positive_size_or(const OperandOptions& options, std::string_view name,
                              std::int64_t fallback);

/// Returns the file that the user gave for an operand, or null.
const fs::path* file_of(const Ingredients& ingredients, std::string_view name);

/// Reads the user's file for an operand. The array is kept, since a MAT-file's reader is slow.
Array read_operand(const Ingredients& ingredients, std::string_view name, ElementType type,
                   Missing missing = Missing::refused);

/// Returns the extents of the user's operand, or else `rows` and `cols`. A vector is one column.
std::pair<std::int64_t, std::int64_t> extents_or(const Ingredients& ingredients,
                                                 std::string_view name, std::int64_t rows,
                                                 std::int64_t cols);

/// Returns the named dimensions as doubles, since their products may overflow any integer.
template <typename... Names>
std::array<double, sizeof...(Names)> as_reals(const Integers& dimensions, Names... names) {
  return {static_cast<double>(dimensions.at(names))...};
}

/// Refuses arrays beyond 32-bit indices or the free memory. The maps hold numbers of elements.
void require_room(const Case& result, const Integers& outputs, Integers operands = {});

/// Adds an operand to the real and the exact value set; see real_operand and integer_operand.
void add_dense_operand(Case& result, const Ingredients& ingredients, const std::string& name,
                       const Shape& shape, std::uint32_t largest);

/// Returns the elements as doubles, after applying `map` to each.
template <typename Map = std::identity>
std::vector<double> widened(const Array& array, Map map = {}) {
  std::vector<double> result(array.size());
  visit_elements(array, [&](auto elements) {
    std::transform(elements.begin(), elements.end(), result.begin(), map);
  });
  return result;
}

/// Expects an output to equal `values` without any error.
inline Expectation exactly(Array values) {
  return {std::move(values), Array(std::vector{0.0})};
}

/// Returns the user's operand, or else draws values that are uniform in (-1, 1].
Array real_operand(const Ingredients& ingredients, std::string_view name, const Shape& shape);

/// Returns the user's operand, if the user gave a file for it. Refuses another shape.
std::optional<Array> given_operand(const Ingredients& ingredients, std::string_view name,
                                   const Shape& shape, ElementType type,
                                   Missing missing = Missing::refused);

/// Draws integers from 1 to `largest`. All are positive, so no dropped or doubled term can hide.
Array integer_operand(const Ingredients& ingredients, std::string_view name, const Shape& shape,
                      std::uint32_t largest);

/// Adds the mixed value set, which is the exact set with random signs and an eighth of zeros. No
/// sum grows, so the exact bounds still hold. `reference` computes the values of `output`.
void add_mixed_values(Case& result, const Ingredients& ingredients, const std::string& output,
                      const std::function<Array(const Arrays&)>& reference);

/// Draws indices from 0 to `extent` - 1.
Array uniform_indices(const Ingredients& ingredients, std::string_view name, const Shape& shape,
                      std::uint32_t extent);

}  // namespace clsweep
