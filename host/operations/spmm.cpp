// SPDX-License-Identifier: BSD-3-Clause
// C = A B, for a sparse A.
#include "operations/operands.hpp"
#include "operations/sparse_product.hpp"

namespace clsweep {
namespace {

constexpr std::int64_t default_spmm_size = 1024;

Work spmm_work(const Ingredients& ingredients) {
  require_known_names(ingredients.options, {"Ax", "B"}, {"m", "k", "n", "nnz"});
  const auto [b_rows, b_cols] = extents_or(ingredients, "B", default_spmm_size, default_spmm_size);
  Work work;
  work.dimensions =
      sparse_dimensions(ingredients, default_spmm_size, b_rows, [](std::int64_t m, std::int64_t k) {
        return (m * k + 5) / 10;  // A tenth is filled.
      });
  work.dimensions["n"] = positive_size_or(ingredients.options, "n", b_cols);
  const auto [m, k, n, nnz] = as_reals(work.dimensions, "rows", "cols", "n", "nnz");
  work.flops = 2 * nnz * n;
  work.values = nnz + k * n + m * n;
  work.integer_bytes = sizeof(std::int32_t) * (m + 1 + nnz);
  return work;
}

void add_spmm_values(Case& result, Ingredients& ingredients) {
  const std::int64_t rows = result.dimensions.at("rows");
  const std::int64_t cols = result.dimensions.at("cols");
  const std::int64_t n = result.dimensions.at("n");
  require_room(result, {{"C", rows * n}}, {{"B", cols * n}});
  const std::uint32_t largest = add_sparse_operand(result, ingredients);
  add_dense_operand(result, ingredients, "B", {cols, n}, largest);
  add_sparse_product(result, ingredients, "B", "C");
}

}  // namespace

const Operation spmm{spmm_work, add_spmm_values, nullptr, {{"B", "Aj", "cols"}}};

}  // namespace clsweep
