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
  double indices = 0;

  double bytes(std::size_t value_bytes) const {
    return static_cast<double>(value_bytes) * values + sizeof(std::int32_t) * indices;
  }
};

/// An operand that is read only at the places along one axis that an index operand names.
struct Gather {
  const char* operand;
  const char* index;
  const char* extent;  ///< The dimension of that axis.
};

/// All that the host knows of a built-in operation.
struct Operation {
  /// Refuses operands and sizes that the operation does not have, and generates nothing.
  Work (*work_of)(const Recipe&);
  /// Gives the case, whose dimensions are set, its value sets and summary. It may take the matrix.
  void (*add_values)(Case&, Recipe&);
  /// The share of the work's flops that a design with these knobs does. Null if that is all.
  double (*share_of_flops)(const Json& knobs) = nullptr;
  std::vector<Gather> gathers{};
};

/// These refuse an unknown operation.
Work work_of(std::string_view operation, const Recipe& recipe);
Case make_case(std::string_view operation, Recipe recipe);

/// 1 for a user's own operation.
double share_of_flops(std::string_view operation, const Json& knobs);

/// By operand, the bytes that no index leads to. None for a user's own operation.
std::map<std::string, double> unread_bytes_of(const Case& problem);

extern const Operation gemm;
extern const Operation hpe;
extern const Operation opsa;
extern const Operation opsaw;
extern const Operation sap;
extern const Operation sasaw;
extern const Operation spmm;
extern const Operation spmv;
extern const Operation strassen;

}  // namespace clsweep
