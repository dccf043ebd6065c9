// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "arrays/array.hpp"
#include "model/expectation.hpp"
#include "model/expression.hpp"
#include "support/files.hpp"

namespace clsweep {

using Arrays = std::map<std::string, Array, std::less<>>;

using Properties = std::set<std::string, std::less<>>;

/// One set of values for a case. An output that is also an operand starts from that operand.
struct ValueSet {
  Arrays operands;
  std::map<std::string, Expectation, std::less<>> outputs;

  /// Returns null for an output that is no operand.
  const Array* start_of(const std::string& output) const {
    const auto found = operands.find(output);
    return found != operands.end() ? &found->second : nullptr;
  }
};

enum class ValueKind { real, exact, mixed };

/// One problem and its right answer; docs/formats.md describes its folder.
struct Case {
  std::string operation;
  ElementType precision = ElementType::f32;
  Integers dimensions;
  std::optional<double> flops;
  std::optional<double> items;  ///< The amount of work, counted in `unit`.
  std::string unit;
  double bytes = 0;       ///< Compulsory traffic, in the operation's plain format.
  std::string summary;    ///< One line for people, such as a matrix's row statistics.
  std::string reference;  ///< The design that computed the expected values, if any.
  /// The design in the folder `reference` has yet to compute these outputs' expected values.
  std::set<std::string, std::less<>> unanswered;
  /// The types of the outputs that are not of `precision`.
  std::map<std::string, ElementType, std::less<>> output_types;
  std::set<std::string, std::less<>> scalars;  ///< The operands that are passed by value.
  /// The fields of each operand that holds structs, as a text that only Python interprets.
  std::map<std::string, std::string> structs;
  Properties properties;  ///< The matrix has these properties in every value set.
  ValueSet real;          ///< The values that are timed.
  ValueSet exact;         ///< Small integers, whose sums are exact. It may be empty.
  ValueSet mixed;         ///< Like `exact`, with zeros and both signs.
  /// The hash of case.json and the arrays, set by load_case(). It omits `mixed`, so that a stored
  /// case keeps its hash with or without that set.
  std::string hash;

  /// Returns the element type of an output or an array operand, and nothing for any other name.
  std::optional<ElementType> type_of_buffer(std::string_view name) const;

  const ValueSet& values(ValueKind kind) const {
    if (kind == ValueKind::real) {
      return real;
    }
    return kind == ValueKind::exact ? exact : mixed;
  }

  /// The value sets that are not empty, by the names of their folders.
  std::map<std::string, ValueKind> kinds() const;

  ValueSet& values(ValueKind kind) {
    return const_cast<ValueSet&>(std::as_const(*this).values(kind));
  }
};

/// Whether two value sets share an operand.
inline bool same_memory(const Array& first, const Array& second) {
  return first.bytes().data() == second.bytes().data();
}

/// Writes a case's folder. An operand that several value sets share is stored once.
void save_case(const fs::path& folder, const Case& test_case);

/// Writes the expectations of the `unanswered` outputs, and reads them in place of the case's own.
void save_answers(const fs::path& folder, const Case& test_case);
void load_answers(const fs::path& folder, Case& test_case);

/// Maps a case's arrays into memory. Refuses a case that is incomplete, inconsistent or damaged.
Case load_case(const fs::path& folder);

}  // namespace clsweep
