// SPDX-License-Identifier: BSD-3-Clause
// Homogeneous polynomial evaluation.
#include "operations/operands.hpp"
#include "operations/sum_of_products.hpp"
#include "support/error.hpp"

namespace clsweep {
namespace {

const Signature hpe_signature("hpe", {{"I", 1000}, {"N", 2000}, {"J", 100'000}, {"K", 4}});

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

Work hpe_work(const Recipe& recipe) {
  Work work = work_from(hpe_signature, recipe);
  const auto [i, j, k] = as_reals(work.dimensions, "I", "J", "K");
  if (k == 0) {
    refuse("found the degree K = 0, expected at least 1");
  }
  work.flops = i * j * (k + 1);
  return work;
}

void add_hpe_values(Case& result, Recipe& recipe) {
  add_sums_of_products(result, recipe,
                       {.signature = hpe_signature,
                        .formula = hpe_formula,
                        .powers = {{"A", result.dimensions.at("K")}},
                        .terms_per_hit = result.dimensions.at("J")});
}

}  // namespace

const Operation hpe{hpe_work, add_hpe_values, nullptr, {{"A", "P", "N"}}};

}  // namespace clsweep
