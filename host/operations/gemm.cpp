// SPDX-License-Identifier: BSD-3-Clause
// C = A B. Strassen's algorithm computes the same product, and differs only in the error allowed.
#include <algorithm>
#include <cmath>

#include "operations/dense_product.hpp"
#include "operations/operands.hpp"
#include "operations/rounding.hpp"
#include "support/error.hpp"

namespace clsweep {
namespace {

constexpr std::int64_t default_size = 1024;

Work gemm_work(const Ingredients& ingredients) {
  const OperandOptions& options = ingredients.options;
  require_known_names(options, {"A", "B"}, {"m", "n", "k"});
  if (ingredients.matrix) {
    refuse("found a sparse --input, expected dense operands: --operand A=FILE.npy");
  }
  const auto [b_rows, b_cols] = extents_or(ingredients, "B", default_size, default_size);
  const auto [a_rows, a_cols] = extents_or(ingredients, "A", default_size, b_rows);
  Work work;
  work.dimensions = {{"m", positive_size_or(options, "m", a_rows)},
                     {"n", positive_size_or(options, "n", b_cols)},
                     {"k", positive_size_or(options, "k", a_cols)}};
  const auto [m, n, k] = as_reals(work.dimensions, "m", "n", "k");
  work.flops = 2 * m * n * k;
  work.values = m * k + k * n + m * n;
  return work;
}

/// Computes A B after applying `map` to each element.
template <typename Map = std::identity>
std::vector<double> product_of(const Arrays& operands, Map map = {}) {
  const Array& left = operands.at("A");
  return dense_product(widened(left, map), widened(operands.at("B"), map), left.shape()[1]);
}

double largest_magnitude(const Array& array) {
  return visit_elements(array, [](auto elements) {
    const auto [least, most] = std::minmax_element(elements.begin(), elements.end());
    return std::max(std::abs(static_cast<double>(*least)), std::abs(static_cast<double>(*most)));
  });
}

/// Adds A, B and the expected C to the value sets. A kernel may sum up to `exact_terms` products.
void add_product(Case& result, const Ingredients& ingredients, double exact_terms) {
  const std::int64_t m = result.dimensions.at("m");
  const std::int64_t n = result.dimensions.at("n");
  const std::int64_t k = result.dimensions.at("k");
  require_room(result, {{"C", m * n}}, {{"A", m * k}, {"B", k * n}});
  if (exact_terms > precision_of(ingredients.precision).largest_exact_integer) {
    refuse(
        "k = {} is too long for exact sums in {}, without which a dropped term would pass; use f64",
        k, name_of(ingredients.precision));
  }
  const std::uint32_t largest = largest_exact_factor(ingredients.precision, exact_terms);
  add_dense_operand(result, ingredients, "A", {m, k}, largest);
  add_dense_operand(result, ingredients, "B", {k, n}, largest);
  for (ValueSet* set : {&result.real, &result.exact}) {
    set->outputs["C"] = exactly(Array(product_of(set->operands)).reshaped({m, n}));
  }
  add_mixed_values(result, ingredients, "C",
                   [](const Arrays& operands) { return Array(product_of(operands)); });
  result.summary = fmt::format("{} x {} times {} x {}", m, k, k, n);
}

/// Bounds each element as a sum of k products in any order, in both the kernel and the reference.
void add_gemm_values(Case& result, Ingredients& ingredients) {
  const auto k = static_cast<double>(result.dimensions.at("k"));
  add_product(result, ingredients, k);
  const SumBound bound(ingredients.precision, k);
  result.real.outputs["C"].bounds =
      bound.of(product_of(result.real.operands, bound.magnitude()), "C");
}

/// Gives all elements one bound, since Strassen's sums mix rows and columns. Each level turns 2
/// products into 12. The bound admits two levels over blocks, or three within tiles of 8.
void add_strassen_values(Case& result, Ingredients& ingredients) {
  const double k = std::ceil(static_cast<double>(result.dimensions.at("k")) / 8) * 8;
  const double block_terms = 6 * 6 * k;
  const double tile_terms = 6 * 6 * 6 * 8;
  add_product(result, ingredients, std::max(block_terms, tile_terms));

  const Precision precision = precision_of(ingredients.precision);
  // Besides the sum along k, a term passes through two operand sums, a product and a result sum.
  const double over_blocks = block_terms * precision.growth(k / 4 + 3 + 3 + 1 + 16);
  const double over_tiles =
      k / 8 * tile_terms * precision.growth(3 + 3 + 1 + 64) + 2 * k * precision.growth(k / 8);
  const double left = largest_magnitude(result.real.operands.at("A"));
  const double right = largest_magnitude(result.real.operands.at("B"));
  require_no_overflow(
      std::max({8 * left, 8 * right, std::max(block_terms, tile_terms) * left * right}), "C",
      ingredients.precision);
  const double rounding =
      std::max(over_blocks, over_tiles) + k * precision_of(ElementType::f64).growth(k);
  const double underflow = k / 8 * tile_terms * 2 * (1 + left + right) * precision.smallest_normal;
  result.real.outputs["C"].bounds = Array(std::vector{rounding * left * right + underflow});
}

/// Each level of shared products replaces eight products by seven. Closed formulas save nothing.
double share_of_strassen(const Json& knobs) {
  return std::pow(7.0 / 8, field_or(knobs, "LEVELS", 0.0));
}

}  // namespace

const Operation gemm{gemm_work, add_gemm_values};
const Operation strassen{gemm_work, add_strassen_values, share_of_strassen};

}  // namespace clsweep
