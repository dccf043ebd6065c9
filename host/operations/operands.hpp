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

/// Refuses 0.
std::int64_t positive_size_or(const OperandOptions& options, std::string_view name,
                              std::int64_t fallback);

/// The rows and columns of the user's file of that name, if there is one. A vector is one column.
std::pair<std::int64_t, std::int64_t> extents_or(const Recipe& recipe, std::string_view name,
                                                 std::int64_t rows, std::int64_t cols);

/// The named dimensions, for formulas whose products may exceed any integer.
template <typename... Names>
std::array<double, sizeof...(Names)> as_reals(const Integers& dimensions, Names... names) {
  return {static_cast<double>(dimensions.at(names))...};
}

/// Refuses a case with an array, given by its number of elements, beyond 32-bit indices, or whose
/// value sets would not fit the free memory.
void require_room(const Case& result, const Integers& outputs, Integers operands = {});

/// The largest integer, from 1 to 255, of whose products a sum of `terms` stays exact.
std::uint32_t largest_exact_factor(ElementType precision, double terms);

/// Adds the operand to both value sets; see real_operand and integer_operand.
void add_dense_operand(Case& result, const Recipe& recipe, const std::string& name,
                       const Shape& shape, std::uint32_t largest);

/// The elements as doubles, after mapping each.
template <typename Map = std::identity>
std::vector<double> widened(const Array& array, Map map = {}) {
  std::vector<double> result(array.size());
  visit_elements(array, [&](auto elements) {
    std::transform(elements.begin(), elements.end(), result.begin(), map);
  });
  return result;
}

/// For an output that must be just these values.
inline Expectation exactly(Array values) {
  return {std::move(values), Array(std::vector{0.0})};
}

/// Refuses sums of `output` whose terms add up to more than the type holds.
void require_no_overflow(double magnitude, std::string_view output, ElementType type);

/// `values` rounded to `precision`.
Array in_precision(std::span<const double> values, ElementType precision);

/// The user's file of that name, whose shape must fit, or else values uniform in (-1, 1].
Array real_operand(const Recipe& recipe, std::string_view name, const Shape& shape);

/// The user's file of that name, if there is one. Its shape must fit.
std::optional<Array> given_operand(const Recipe& recipe, std::string_view name, const Shape& shape,
                                   ElementType type, Missing missing = Missing::refused);

/// Integers from 1 to `largest` for the exact value set. None is 0 or negative, so that no dropped
/// or doubled term can hide.
Array integer_operand(const Recipe& recipe, std::string_view name, const Shape& shape,
                      std::uint32_t largest);

/// For the exact value set of sums so long that few factors may exceed 1.
Array ones_and_twos(const Recipe& recipe, std::string_view name, const Shape& shape,
                    double share_of_twos);

/// Adds the mixed value set: the exact one with random signs, and zeros in an eighth of the places.
/// No sum grows by that, so its bounds still hold. `reference` gives the values of the `output`.
void add_mixed_values(Case& result, const Recipe& recipe, const std::string& output,
                      const std::function<Array(const Arrays&)>& reference);

/// From 0 and below `extent`.
Array uniform_indices(const Recipe& recipe, std::string_view name, const Shape& shape,
                      std::uint32_t extent);

}  // namespace clsweep
