// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/case.hpp"
#include "model/steps.hpp"

namespace clsweep {

/// One of the arrays that an operation takes or gives.
struct Operand {
  enum class Role {
    input,
    coefficients,  ///< Values that belong to the indices, and that a layout may reorder.
    indices,       ///< Indices from 0 to `range` - 1.
    starts,        ///< The rows' starts, which rise from 0 to `range`.
    output,
    updated,  ///< An output whose old values are read too.
  };

  std::string name;
  Role role = Role::input;
  std::vector<Expression> axes{};  ///< Empty if the operand's length is unknown.
  std::string range{};             ///< The dimension that bounds the values, if they are indices.
  std::optional<ElementType> type{};

  bool is_structure() const { return role == Role::indices || role == Role::starts; }
  bool is_always_fixed() const { return is_structure() || role == Role::coefficients; }
  bool is_written() const { return role == Role::output || role == Role::updated; }
};

using Interface = std::vector<Operand>;

/// Reads an object of operands, as design.json and a built-in operation's operands.json have it.
Interface interface_from(const Json& operands, ElementType precision);

/// Returns the operands of a built-in operation, and no operands for any other name.
Interface interface_of(std::string_view operation, ElementType precision);

/// Refuses indices that would lead a kernel out of its arrays.
void check_structure(const Operand& operand, const Array& array, const Integers& dimensions);

}  // namespace clsweep
