// SPDX-License-Identifier: BSD-3-Clause
// y += A x.
#include <algorithm>

#include "operations/operands.hpp"
#include "operations/sparse_operand.hpp"
#include "operations/sparse_product.hpp"
#include "support/error.hpp"

namespace clsweep {
namespace {

constexpr std::int64_t default_rows = 100'000;
constexpr std::int64_t default_row_length = 16;

Work spmv_work(const Recipe& recipe) {
  const OperandOptions& options = recipe.options;
  require_known_names(options, {"Ax", "x", "y"}, {"m", "k", "n", "nnz"});
  // Beside k, n is the width of x as in spmm. Alone, it is what most people call the columns.
  const std::int64_t cols =
      size_or(options, "k", size_or(options, "n", size_or(options, "m", default_rows)));
  Work work;
  work.dimensions = sparse_dimensions(recipe, cols, cols, [](std::int64_t m, std::int64_t k) {
    return m * std::min(k, default_row_length);
  });
  if (const std::int64_t n = size_or(options, "n", 1); n != 1 && n != work.dimensions["cols"]) {
    refuse("--size: found n={}, expected 1 or the matrix's {} columns", n, work.dimensions["cols"]);
  }
  const auto [m, k, nnz] = as_reals(work.dimensions, "rows", "cols", "nnz");
  work.flops = 2 * nnz;
  work.values = nnz + k + 2 * m;
  work.integer_bytes = sizeof(std::int32_t) * (m + 1 + nnz);
  return work;
}

void add_spmv_values(Case& result, Recipe& recipe) {
  const std::int64_t rows = result.dimensions.at("rows");
  const std::int64_t cols = result.dimensions.at("cols");
  require_room(result, {{"y", rows}});
  const std::uint32_t largest = add_sparse_operand(result, recipe);
  add_dense_operand(result, recipe, "x", {cols}, largest);
  add_dense_operand(result, recipe, "y", {rows}, largest);
  for (const auto& [set, kind] :
       {std::pair{&result.real, Values::real}, {&result.exact, Values::integers}}) {
    const Arrays& operands = set->operands;
    set->outputs["y"] = sparse_product(operands, operands.at("x"), &operands.at("y"), 1, kind, "y");
  }
  add_mixed_values(result, recipe, "y", [](const Arrays& operands) {
    return sparse_product(operands, operands.at("x"), &operands.at("y"), 1, Values::integers, "y")
        .values;
  });
}

}  // namespace

const Operation spmv{spmv_work, add_spmv_values, nullptr, {{"x", "Aj", "cols"}}};

}  // namespace clsweep
