// SPDX-License-Identifier: BSD-3-Clause
// y += A x.
#include <algorithm>

#include "operations/operands.hpp"
#include "operations/sparse_product.hpp"
#include "support/error.hpp"

namespace clsweep {
namespace {

constexpr std::int64_t default_rows = 100'000;
constexpr std::int64_t default_row_length = 16;

Work spmv_work(const Ingredients& ingredients) {
  const OperandOptions& options = ingredients.options;
  require_known_names(options, {"Ax", "x", "y"}, {"m", "k", "n", "nnz"});
  // With k given, n is the width of x, as in spmm. Without k, n is the number of columns.
  const std::int64_t cols =
      size_or(options, "k", size_or(options, "n", size_or(options, "m", default_rows)));
  Work work;
  work.dimensions = sparse_dimensions(ingredients, cols, cols, [](std::int64_t m, std::int64_t k) {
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

void add_spmv_values(Case& result, Ingredients& ingredients) {
  const std::int64_t rows = result.dimensions.at("rows");
  const std::int64_t cols = result.dimensions.at("cols");
  require_room(result, {{"y", rows}});
  const std::uint32_t largest = add_sparse_operand(result, ingredients);
  add_dense_operand(result, ingredients, "x", {cols}, largest);
  add_dense_operand(result, ingredients, "y", {rows}, largest);
  add_sparse_product(result, ingredients, "x", "y");
}

}  // namespace

const Operation spmv{spmv_work, add_spmv_values, nullptr, {{"x", "Aj", "cols"}}};

}  // namespace clsweep
