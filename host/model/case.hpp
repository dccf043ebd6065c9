// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "arrays/array.hpp"
#include "model/expression.hpp"
#include "support/files.hpp"

namespace clsweep {

using Arrays = std::map<std::string, Array, std::less<>>;

/// What an output must be after one application: within `bounds` of `values`. The values are f64 or
/// of the output's own type, and one that is not finite must be met as it is. The bounds are f64,
/// and may be a single number for all elements. An element with an infinite bound is not compared.
struct Expectation {
  Array values;
  Array bounds;
  bool has_nan = false;
};

/// One set of values on the case's structure. An output that is also an operand starts from it.
struct ValueSet {
  Arrays operands;
  std::map<std::string, Expectation, std::less<>> outputs;
};

enum class ValueKind { real, exact, mixed };

/// One problem and its right answer; docs/formats.md describes its folder.
struct Case {
  std::string operation;
  ElementType precision = ElementType::f32;
  Integers dimensions;
  std::optional<double> flops;
  std::optional<double> items;  ///< Of the operation's own unit of work, which is `unit`.
  std::string unit;
  double bytes = 0;       ///< Compulsory traffic, in the operation's plain format.
  std::string summary;    ///< One line for people, such as a matrix's row statistics.
  std::string reference;  ///< The design that gave the expected values, if one did.
  std::map<std::string, ElementType, std::less<>>
      output_types;                            ///< Those that are not `precision`.
  std::set<std::string, std::less<>> scalars;  ///< The operands that are passed by value.
  ValueSet real;                               ///< The values that are timed.
  ValueSet exact;  ///< Small integers whose sums are exact. Without outputs if there are none.
  ValueSet mixed;  ///< The same with zeros and both signs. Likewise optional.
  /// Of the description and the arrays, but for `mixed`, which cases of earlier releases lack. Set
  /// by load_case.
  std::string hash;

  /// Nothing unless an output, or an operand that is no scalar, has this name.
  std::optional<ElementType> type_of_buffer(std::string_view name) const;

  const ValueSet& values(ValueKind kind) const {
    if (kind == ValueKind::real) {
      return real;
    }
    return kind == ValueKind::exact ? exact : mixed;
  }
};

/// Whether two value sets share an operand.
inline bool same_memory(const Array& first, const Array& second) {
  return first.bytes().data() == second.bytes().data();
}

/// An operand that value sets share is stored once.
void save_case(const fs::path& folder, const Case& problem);

/// Maps the arrays. Refuses a case that is incomplete, inconsistent or damaged.
Case load_case(const fs::path& folder);

}  // namespace clsweep
