// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cases/case_cache.hpp"
#include "operations/operation.hpp"

namespace clsweep {

/// What the command line says of the problem.
struct ProblemOptions {
  std::vector<fs::path> matrices;  ///< Files, or folders of them.
  std::vector<fs::path> cases;     ///< Folders that hold a ready case.
  OperandOptions operands;
};

struct Input {
  enum class Kind { generated, matrix, ready_case };

  Kind kind = Kind::generated;
  fs::path path;
  std::string name;  ///< For the `input` column: the file's name, or its path if names collide.
};

/// Expands folders in name order and drops repeats. Without any file there is one generated input.
std::vector<Input> list_inputs(const ProblemOptions& options);

/// NAME, or NAME#1 and so on for a file of several matrices.
std::string name_of_case(const Input& input, std::size_t index, std::size_t count);

/// The input's cases, from the cache if they were made before. A file may hold several matrices.
CacheEntry prepare_cases(const Input& input, const std::string& operation, ElementType precision,
                         const OperandOptions& operands);

}  // namespace clsweep
