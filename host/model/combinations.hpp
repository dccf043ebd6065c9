// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "model/expression.hpp"

namespace clsweep {

struct Knob {
  std::string name;
  std::vector<Value> values;
};

struct Constraint {
  std::string text;
  Scope names;  ///< The names that the text may use besides the knobs.
  Division division = Division::as_in_c;
};

struct Combinations {
  std::vector<std::int32_t> choices;  ///< For each combination, the index of each knob's value.
  std::set<std::size_t> broken;       ///< The constraints that have ruled something out.
};

/// Finds the combinations of knobs that meet all constraints, in no set order, and stops once it
/// has more than `most`. A constraint's fault, such as a division by zero, is refused unless
/// another constraint rules that combination out.
Combinations valid_combinations(const std::vector<Knob>& knobs,
                                const std::vector<Constraint>& constraints, std::size_t most);

}  // namespace clsweep
