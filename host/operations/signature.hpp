// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string>
#include <vector>

#include "model/interface.hpp"
#include "operations/operation.hpp"

namespace clsweep {

/// The operands of an operation on dense arrays, in terms of named dimensions.
struct Signature {
  using Axes = std::vector<Expression>;

  /// Takes the operands from the operation's operands.json.
  Signature(std::string_view operation, Integers default_sizes, std::string rows = "",
            std::string columns = "");

  std::vector<Operand> values;
  std::vector<Operand> indices;
  std::vector<Operand> outputs;
  Integers defaults;
  /// The index operands that take a graph's rows and columns. An empty name takes nothing.
  std::string graph_rows;
  std::string graph_columns;
};

Shape shape_of(const Signature::Axes& axes, const Integers& dimensions);

/// Counts the elements in a double, since the product may overflow any integer.
double element_count(const Signature::Axes& axes, const Integers& dimensions);

/// Takes the dimensions from --size, the graph and the user's arrays, and refuses contradictions.
/// Counts the traffic, and leaves the flops to the caller.
Work work_from(const Signature& signature, const Ingredients& ingredients);

/// Works like work_from, but refuses a size of 0.
Work work_from_positive(const Signature& signature, const Ingredients& ingredients);

/// Makes the `work_of` of an operation without flops, which counts the elements along `axes`.
std::function<Work(const Ingredients&)> counting_items(const Signature& signature,
                                                       const Signature::Axes& axes,
                                                       const std::string& unit);

/// Refuses arrays beyond 32-bit indices or the free memory.
void require_room(const Case& result, const Signature& signature);

/// Takes each index operand from the graph or the user, or draws it. Refuses an index out of range.
Arrays index_operands(const Signature& signature, const Ingredients& ingredients,
                      const Integers& dimensions);

}  // namespace clsweep
