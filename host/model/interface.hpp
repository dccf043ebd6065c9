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
    coefficients,  ///< An input that goes with the indices, and that a layout may reorder.
    indices,       ///< Each from 0, and below `range`.
    starts,        ///< Of rows. They rise from 0 to `range`.
    output,
    updated,  ///< An output that starts from what is there.
  };

  std::string name;
  Role role = Role::input;
  std::vector<Expression> axes{};  ///< Empty if its length is unknown.
  std::string range{};  ///< An input may have one too, if it is an index that a call may change.
  std::optional<ElementType> type{};

  bool is_structure() const { return role == Role::indices || role == Role::starts; }
  bool is_always_fixed() const { return is_structure() || role == Role::coefficients; }
  bool is_written() const { return role == Role::output || role == Role::updated; }
};

using Interface = std::vector<Operand>;

/// Of a built-in operation, from its operands.json. Empty for any other.
Interface interface_of(std::string_view operation, ElementType precision);

/// Refuses indices that would lead a kernel out of its arrays.
void check_structure(const Operand& operand, const Array& array, const Integers& dimensions);

}  // namespace clsweep
