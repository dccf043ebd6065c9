// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string>
#include <vector>

#include "model/steps.hpp"
#include "operations/operation.hpp"

namespace clsweep {

/// The operands of an operation on dense arrays, in terms of named dimensions.
struct Signature {
  using Axes = std::vector<Expression>;

  struct Values {
    std::string name;
    Axes axes;
  };
  struct Indices {
    std::string name;
    Axes axes;
    std::string range;  ///< The dimension that they index.
  };

  /// The operands are those of the operation's interface.
  Signature(std::string_view operation, Integers default_sizes, std::string rows = "",
            std::string columns = "");

  /// Of the elements of an input or an output.
  ElementType type_of(std::string_view operand, ElementType precision) const;

  std::vector<Values> values;
  std::vector<Indices> indices;
  std::vector<Values> outputs;
  std::map<std::string, ElementType, std::less<>> integer_types;
  Integers defaults;
  /// The indices that a matrix's rows and columns become. Empty for those that it cannot give.
  std::string graph_rows;
  std::string graph_columns;
};

Shape shape_of(const Signature::Axes& axes, const Integers& dimensions);

/// As a real, since it may exceed any integer.
double element_count(const Signature::Axes& axes, const Integers& dimensions);

/// The dimensions that --size, the graph and the user's arrays give, and the compulsory traffic.
/// Refuses those that contradict each other. The flops are left to the caller.
Work work_from(const Signature& signature, const Recipe& recipe);

/// The same for an operation that has no use for a size of 0.
Work work_from_positive(const Signature& signature, const Recipe& recipe);

/// Refuses arrays beyond 32-bit indices or the free memory.
void require_room(const Case& result, const Signature& signature);

/// The graph's, the user's or uniform ones. Refuses an index out of range.
Arrays index_operands(const Signature& signature, const Recipe& recipe, const Integers& dimensions);

}  // namespace clsweep
