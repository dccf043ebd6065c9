// SPDX-License-Identifier: BSD-3-Clause
// Homogeneous polynomial evaluation, and its gradient.
#include "operations/operands.hpp"
#include "operations/sum_of_products.hpp"
#include "support/error.hpp"

namespace clsweep {
namespace {

const Integers hpe_sizes{{"I", 1000}, {"N", 2000}, {"J", 100'000}, {"K", 4}};
const Signature hpe_signature("hpe", hpe_sizes);
const Signature hpe_vjp_signature("hpe_vjp", hpe_sizes);

void hpe_formula(const Terms& terms) {
  const auto a = terms.values("A");
  const auto c = terms.values("C");
  const auto p = terms.indices("P");
  const auto o = terms.output();
  for (std::int64_t i = 0; i < o.extent(0); ++i) {
    for (std::int64_t j = 0; j < c.extent(0) && terms.owns(i); ++j) {
      double term = c(j);
      for (std::int64_t k = 0; k < p.extent(1); ++k) {
        term *= a(i, p(j, k));
      }
      o(i) += term;
    }
  }
}

void hpe_gradient(const Terms& terms) {
  const auto a = terms.values("A");
  const auto c = terms.values("C");
  const auto g = terms.values("G");
  const auto p = terms.indices("P");
  const auto da = terms.output();
  for (std::int64_t i = 0; i < da.extent(0); ++i) {
    for (std::int64_t j = 0; j < c.extent(0) && terms.owns(i); ++j) {
      for (std::int64_t k = 0; k < p.extent(1); ++k) {
        double term = g(i) * c(j);
        for (std::int64_t other = 0; other < p.extent(1); ++other) {
          term *= other != k ? a(i, p(j, other)) : 1;
        }
        da(i, p(j, k)) += term;
      }
    }
  }
}

Work polynomial_work(const Signature& signature, const Recipe& recipe) {
  Work work = work_from(signature, recipe);
  if (work.dimensions.at("K") == 0) {
    refuse("found the degree K = 0, expected at least 1");
  }
  return work;
}

Work hpe_work(const Recipe& recipe) {
  Work work = polynomial_work(hpe_signature, recipe);
  const auto [i, j, k] = as_reals(work.dimensions, "I", "J", "K");
  work.flops = i * j * (k + 1);
  return work;
}

void add_hpe_values(Case& result, Recipe& recipe) {
  const Integers& sizes = result.dimensions;
  add_sums_of_products(result, recipe, hpe_signature,
                       {{"O", hpe_formula, {{"A", sizes.at("K")}}, sizes.at("J")}});
}

/// With the products before and after each factor, and G taken out of the sums.
Work hpe_vjp_work(const Recipe& recipe) {
  Work work = polynomial_work(hpe_vjp_signature, recipe);
  const auto [i, n, j, k] = as_reals(work.dimensions, "I", "N", "J", "K");
  work.flops = i * j * std::max(4 * k - 4, 1.0) + i * n;
  return work;
}

void add_hpe_vjp_values(Case& result, Recipe& recipe) {
  add_sums_of_products(result, recipe, hpe_vjp_signature,
                       {{"dA", hpe_gradient, {{"A", result.dimensions.at("K") - 1}}}});
}

}  // namespace

const Operation hpe{hpe_work, add_hpe_values, nullptr, {{"A", "P", "N"}}};
const Operation hpe_vjp{hpe_vjp_work, add_hpe_vjp_values, nullptr, {{"A", "P", "N"}}};

}  // namespace clsweep
