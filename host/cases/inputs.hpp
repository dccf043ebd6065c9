// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cases/case_cache.hpp"
#include "model/record.hpp"
#include "operations/operation.hpp"
#include "sparse/read.hpp"

namespace clsweep {

/// A group of sizes that take each of the values together.
struct SizeAxis {
  std::vector<std::string> names;
  std::vector<std::int64_t> values;
};

/// The command-line options that choose the inputs.
struct ProblemOptions {
  std::vector<fs::path> matrices;  ///< Files, or folders of them.
  std::vector<fs::path> cases;     ///< Folders that hold a ready case.
  OperandOptions operands;         ///< The operands' own sizes stay empty; see `sizes`.
  std::vector<SizeAxis> sizes;
  EdgeOptions edges;

  /// Each function takes the text of one --size or --operand.
  void add_sizes(const std::string& text);
  void add_operand(const std::string& text);
};

struct Input {
  enum class Kind { generated, matrix, ready_case };

  Kind kind = Kind::generated;
  fs::path path;
  std::string name;  ///< The file's name, or its path as typed if two inputs share a name.
  OperandOptions operands;
  std::set<std::string> axes;  ///< The sizes that vary within the command.
  EdgeOptions edges{};
  /// The input that a carried case was made from, which its records name in its place.
  std::optional<Recipe> original{};

  /// Returns the name together with the operands, sizes and seed.
  std::string full_name() const;

  /// Returns the same text by whichever path the file is named.
  std::string true_path() const;

  /// Hashes the input's files, and returns the description of the input that a record stores.
  Recipe recipe(const std::string& record_name, const std::string& operation) const;
};

/// Makes an input for each file and each combination of sizes. Expands folders in name order, and
/// drops a file that was named before by any path. Without files, the inputs are generated.
std::vector<Input> list_inputs(const ProblemOptions& options);

/// Names one of an input's `count` cases with the varying sizes, where no results folder does so.
std::string label_of(const Input& input, std::size_t index = 0, std::size_t count = 1);

/// Returns NAME, or NAME#1, NAME#2 and so on for a file of several matrices.
std::string name_of_case(const std::string& name, std::size_t index, std::size_t count);

/// Returns a case for each matrix of the input, from the cache if the cases were made before.
CacheEntry prepare_cases(const Input& input, const std::string& operation, ElementType precision);

}  // namespace clsweep
