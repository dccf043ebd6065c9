// SPDX-License-Identifier: BSD-3-Clause
#include "operations/sparse_operand.hpp"

#include "csr_gen/generators.hpp"
#include "operations/operands.hpp"
#include "operations/row_statistics.hpp"
#include "support/error.hpp"

namespace clsweep {

Integers sparse_dimensions(const Recipe& recipe, std::int64_t default_rows,
                           std::int64_t default_cols,
                           std::int64_t (*default_nnz)(std::int64_t, std::int64_t)) {
  const OperandOptions& options = recipe.options;
  if (const std::optional<Csr>& matrix = recipe.matrix) {
    for (const char* name : {"m", "k", "nnz"}) {
      if (options.sizes.contains(name)) {
        refuse("found --size {} beside --input, whose matrix has its own size", name);
      }
    }
    return {{"rows", matrix->rows}, {"cols", matrix->cols}, {"nnz", matrix->nnz()}};
  }
  const std::int64_t rows = size_or(options, "m", default_rows);
  const std::int64_t cols = size_or(options, "k", default_cols);
  const std::int64_t nnz = size_or(options, "nnz", default_nnz(rows, cols));
  if (nnz > rows * cols) {
    refuse("--size: found nnz={}, expected at most {} x {}", nnz, rows, cols);
  }
  return {{"rows", rows}, {"cols", cols}, {"nnz", nnz}};
}

std::uint32_t add_sparse_operand(Case& result, Recipe& recipe) {
  const auto rows = static_cast<std::int32_t>(result.dimensions.at("rows"));
  const auto cols = static_cast<std::int32_t>(result.dimensions.at("cols"));
  const std::int64_t nnz = result.dimensions.at("nnz");
  Csr matrix = recipe.matrix ? std::move(*recipe.matrix)
                             : uniform_matrix(rows, cols, nnz, recipe.options.seed);
  const RowStatistics statistics = row_statistics(matrix.row_starts);
  result.summary = fmt::format("{} x {}, {} entries; {}", rows, cols, nnz, describe(statistics));

  Arrays& real = result.real.operands;
  real["Ap"] = Array(std::move(matrix.row_starts));
  real["Aj"] = Array(std::move(matrix.columns));
  result.exact.operands = real;
  real["Ax"] = recipe.options.files.contains("Ax") ? real_operand(recipe, "Ax", {nnz})
                                                   : in_precision(matrix.values, recipe.precision);
  const std::uint32_t largest = largest_exact_factor(recipe.precision, statistics.longest + 1.0);
  result.exact.operands["Ax"] = integer_operand(recipe, "Ax", {nnz}, largest);
  return largest;
}

}  // namespace clsweep
