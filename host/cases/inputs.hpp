// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "cases/case_cache.hpp"
#include "model/json.hpp"
#include "operations/operation.hpp"

namespace clsweep {

/// Sizes that take each of the values in turn, together.
struct SizeAxis {
  std::vector<std::string> names;
  std::vector<std::int64_t> values;
};

/// What the command line says of the problem.
struct ProblemOptions {
  std::vector<fs::path> matrices;  ///< Files, or folders of them.
  std::vector<fs::path> cases;     ///< Folders that hold a ready case.
  OperandOptions operands;         ///< Without the sizes.
  std::vector<SizeAxis> sizes;
};

struct Input {
  enum class Kind { generated, matrix, ready_case };

  Kind kind = Kind::generated;
  fs::path path;
  std::string name;  ///< The file's name, or its path as typed if two of the command's are alike.
  OperandOptions operands;
  std::set<std::string> axes;  ///< The sizes that vary within the command.

  /// With its operands, sizes and seed.
  std::string full_name() const;

  /// The same by whichever path the file is named.
  std::string true_path() const;

  /// What a record keeps of it, given the name that its records have. It reads the files.
  Json recipe(const std::string& record_name, const std::string& operation) const;
};

/// An input for each file and each combination of sizes. It expands folders in name order, and
/// drops a file that was named before, by whichever path. Without any file the inputs are
/// generated.
std::vector<Input> list_inputs(const ProblemOptions& options);

/// With the sizes that vary, where no folder of results gives it a label.
std::string label_of(const Input& input, const std::string& name);

/// NAME, or NAME#1 and so on for a file of several matrices.
std::string name_of_case(const std::string& name, std::size_t index, std::size_t count);

/// The input's cases, from the cache if they were made before. A file may hold several matrices.
CacheEntry prepare_cases(const Input& input, const std::string& operation, ElementType precision);

}  // namespace clsweep
