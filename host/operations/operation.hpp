// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>
#include <functional>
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
  std::uint64_t seed = 1;  ///< Seeds the operands that the user does not give.
};

/// What a case is made from.
struct Ingredients {
  ElementType precision = ElementType::f32;
  std::optional<Csr> matrix;
  OperandOptions options;
  mutable std::map<std::string, Array, std::less<>> already_read{};  ///< See read_operand.
};

/// A problem's size and its least work, with each operand read once and each result written once.
struct Work {
  Integers dimensions;
  double flops = 0;
  double values = 0;
  double integer_bytes = 0;
  /// An operation without flops counts items of its own `unit`.
  double items = 0;
  std::string unit;

  double bytes(std::size_t value_bytes) const {
    return static_cast<double>(value_bytes) * values + integer_bytes;
  }
};

/// An operand whose places along one axis are read in an order that an index operand decides.
struct Gather {
  const char* operand;
  const char* index;
  /// The dimension of the axis whose places the indices name. Without it, the operand has a row for
  /// each index, and the rows of equal indices are read together.
  const char* extent = nullptr;
};

/// A built-in operation. Its name is that of the folder in kernels/ that has its operands.json.
struct Operation {
  /// Counts the work and generates nothing. Refuses operands and sizes that the operation lacks.
  std::function<Work(const Ingredients&)> work_of;
  /// Adds the value sets and the summary to a case that has dimensions. May move the matrix away.
  std::function<void(Case&, Ingredients&)> add_values;
  /// Returns the share of the flops that a design with these knobs does. Null means all flops.
  double (*share_of_flops)(const Json& knobs) = nullptr;
  std::vector<Gather> gathers{};
  /// Returns the bytes that every design must move. Null unless designs can skip most operands.
  double (*least_bytes)(const Case&) = nullptr;
};

/// Gives null for a user's own operation.
const Operation* find_operation(std::string_view name);

/// Both functions refuse an unknown operation.
Work work_of(std::string_view operation, const Ingredients& ingredients);
Case make_case(std::string_view operation, Ingredients ingredients);

/// Calls Operation::share_of_flops. Returns 1 for a user's own operation.
double share_of_flops(std::string_view operation, const Json& knobs);

#include "built_in_declarations.inc"

}  // namespace clsweep
