// SPDX-License-Identifier: BSD-3-Clause
// Homogeneous polynomial evaluation, and its gradient.
#include "operations/operands.hpp"
#include "operations/sum_of_products.hpp"
#include "support/error.hpp"

namespace clsweep {
namespace {

const Integers hpe_sizes{{"I", 1000}, {"N", 2000}, {"J", 100'000}, {"K", 4}};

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

void require_degree(const Integers& sizes) {
  if (sizes.at("K") == 0) {
    refuse("found the degree K = 0, expected at least 1");
  }
}

double hpe_flops(const Integers& sizes) {
  require_degree(sizes);
  const auto [i, j, k] = as_reals(sizes, "I", "J", "K");
  return i * j * (k + 1);
}

/// Assumes that a kernel keeps the products before and after each factor, and factors G out.
double hpe_vjp_flops(const Integers& sizes) {
  require_degree(sizes);
  const auto [i, n, j, k] = as_reals(sizes, "I", "N", "J", "K");
  return i * j * std::max(4 * k - 4, 1.0) + i * n;
}

}  // namespace

const Operation hpe = sums_of_products({"hpe", hpe_sizes}, hpe_flops,
                                       {{"O", hpe_formula, {{"A", "K"}}, "J"}}, {{"A", "P", "N"}});
const Operation hpe_vjp =
    sums_of_products({"hpe_vjp", hpe_sizes}, hpe_vjp_flops,
                     {{"dA", hpe_gradient, {{"A", "K - 1"}}}}, {{"A", "P", "N"}});

}  // namespace clsweep
