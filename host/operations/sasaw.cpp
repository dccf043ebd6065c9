// SPDX-License-Identifier: BSD-3-Clause
// Sparse accumulation scatter-add with weights.
#include <algorithm>

#include "operations/operands.hpp"
#include "operations/sum_of_products.hpp"
#include "support/parallel.hpp"

namespace clsweep {
namespace {

const Signature sasaw_signature("sasaw",
                                {{"E", 60'000},
                                 {"NA", 13},
                                 {"L", 32},
                                 {"N", 900},
                                 {"NW", 1000},
                                 {"MW", 7},
                                 {"NO", 1000},
                                 {"MO", 100}},
                                "PO1", "PW1");

CLSWEEP_FOR_WIDE_VECTORS void sasaw_formula(const Terms& terms) {
  const auto a = terms.values("A");
  const auto b = terms.values("B");
  const auto c = terms.values("C");
  const auto w = terms.values("W");
  const auto po1 = terms.indices("PO1");
  const auto pw1 = terms.indices("PW1");
  const auto pa = terms.indices("PA");
  const auto pw2 = terms.indices("PW2");
  const auto po2 = terms.indices("PO2");
  const auto o = terms.output();
  for (std::int64_t e = 0; e < po1.extent(0); ++e) {
    for (std::int64_t n = 0; n < c.extent(0) && terms.owns(po1(e)); ++n) {
#pragma omp simd
      for (std::int64_t l = 0; l < o.extent(2); ++l) {
        o(po1(e), po2(n), l) += a(e, pa(n)) * c(n) * b(e, l) * w(pw1(e), pw2(n), l);
      }
    }
  }
}

Work sasaw_work(const Recipe& recipe) {
  Work work = work_from(sasaw_signature, recipe);
  const auto [e, na, l, n, mw, no] = as_reals(work.dimensions, "E", "NA", "L", "N", "MW", "NO");
  const double term_by_term = e * l * (2 * n + mw) + e * n;
  const double factored = e * l * mw * (2 * na + 1) + 2 * no * n * l;
  work.flops = std::min(term_by_term, factored);
  return work;
}

void add_sasaw_values(Case& result, Recipe& recipe) {
  add_sums_of_products(result, recipe, {sasaw_signature, sasaw_formula});
}

}  // namespace

const Operation sasaw{sasaw_work, add_sasaw_values, nullptr, {{"W", "PW1", "NW"}}};

}  // namespace clsweep
