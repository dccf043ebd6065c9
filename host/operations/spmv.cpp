// SPDX-License-Identifier: BSD-3-Clause
// y += A x.
#include <algorithm>

#include "model/properties.hpp"
#include "operations/drawn.hpp"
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

/// States the properties of the real values, and gives the other value sets those properties too.
void add_properties(Case& result, const Ingredients& ingredients, std::uint32_t largest) {
  Properties& found = result.properties;
  std::ranges::copy_if(property::all, std::inserter(found, found.end()), [&](const char* name) {
    return has_property(name, result.dimensions, result.real.operands);
  });
  if (found.size() == found.count(property::exact_in_f32)) {
    return;  // Any small integers are exact in f32.
  }
  // If all values are equal, a 0 or a 1 would let a kernel pass that ignores them.
  const bool is_single = found.contains(property::all_equal);
  const auto positive = [=](std::uint64_t bits) {
    return static_cast<int>(is_single ? largest : 1 + (bits >> 4) % largest);
  };
  const auto signed_or_zero = [=](std::uint64_t bits) {
    if (is_single) {
      return -(positive(bits) + 1) / 2;
    }
    return bits % 16 < 2 ? 0 : positive(bits) * (static_cast<int>(bits % 2) * 2 - 1);
  };
  const std::uint64_t seed = seed_of(ingredients, "Ax");
  result.exact.operands["Ax"] = values_with(found, result.real.operands, seed, positive);
  result.mixed.operands["Ax"] = values_with(found, result.real.operands, seed, signed_or_zero);
}

void add_spmv_values(Case& result, Ingredients& ingredients) {
  const std::int64_t rows = result.dimensions.at("rows");
  const std::int64_t cols = result.dimensions.at("cols");
  require_room(result, {{"y", rows}});
  const std::uint32_t largest = add_sparse_operand(result, ingredients);
  add_properties(result, ingredients, largest);
  add_dense_operand(result, ingredients, "x", {cols}, largest);
  add_dense_operand(result, ingredients, "y", {rows}, largest);
  add_sparse_product(result, ingredients, "x", "y");
}

}  // namespace

const Operation spmv{spmv_work, add_spmv_values, nullptr, {{"x", "Aj", "cols"}}};

}  // namespace clsweep
