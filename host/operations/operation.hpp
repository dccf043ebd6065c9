// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "cases/case.hpp"
#include "sparse/csr.hpp"

namespace clsweep {

struct OperandOptions {
  std::map<std::string, fs::path, std::less<>> files;
  Integers sizes;
  std::uint64_t seed = 1;  ///< For the operands that are not given.
};

struct Problem {
  ElementType precision = ElementType::f32;
  std::optional<Csr> matrix;
  OperandOptions options;
};

/// All that the host knows of a built-in operation: how to make its case.
using MakeCase = Case (*)(Problem);

/// Refuses an unknown name.
MakeCase operation_named(std::string_view name);

Case make_spmv_case(Problem problem);

}  // namespace clsweep
