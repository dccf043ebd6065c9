// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "model/case.hpp"
#include "model/json.hpp"
#include "sparse/csr.hpp"

namespace clsweep {

struct OperandOptions {
  std::map<std::string, fs::path, std::less<>> files;
  Integers sizes;
  std::uint64_t seed = 1;  ///< For the operands that are not given.
};

struct Recipe {
  ElementType precision = ElementType::f32;
  std::optional<Csr> matrix;
  OperandOptions options;
};

/// A problem's size, and what it compels: each operand read once and each result written once.
struct Work {
  Integers dimensions;
  double flops = 0;
  double values = 0;
  double integer_bytes = 0;
  /// What an operation without flops counts instead.
  double items = 0;
  std::string unit;

  double bytes(std::size_t value_bytes) const {
    return static_cast<double>(value_bytes) * values + integer_bytes;
  }
};

/// An operand that is read only at the places along one axis that an index operand names.
struct Gather {
  const char* operand;
  const char* index;
  const char* extent;  ///< The dimension of that axis.
};

/// With its operands.json, all that the host knows of a built-in operation. Its file defines one,
/// under the name of its folder in kernels/.
struct Operation {
  /// Refuses operands and sizes that the operation does not have, and generates nothing.
  Work (*work_of)(const Recipe&);
  /// Gives the case, whose dimensions are set, its value sets and summary. It may take the matrix.
  void (*add_values)(Case&, Recipe&);
  /// The share of the work's flops that a design with these knobs does. Null if that is all.
  double (*share_of_flops)(const Json& knobs) = nullptr;
  std::vector<Gather> gathers{};
  /// What no design can avoid moving, where a good one skips most of its operands. Otherwise null.
  double (*least_bytes)(const Case&) = nullptr;
};

/// These refuse an unknown operation.
Work work_of(std::string_view operation, const Recipe& recipe);
Case make_case(std::string_view operation, Recipe recipe);

/// 1 for a user's own operation.
double share_of_flops(std::string_view operation, const Json& knobs);

/// What a design need not move, although it is in its buffers.
struct Avoidable {
  std::map<std::string, double> unread_bytes;  ///< By operand, those that no index leads to.
  std::optional<double> least_bytes;           ///< See Operation::least_bytes.
};

/// Nothing for a user's own operation.
Avoidable avoidable_in(const Case& problem);

#include "built_in_declarations.inc"

}  // namespace clsweep
