// SPDX-License-Identifier: BSD-3-Clause
// Sparse accumulation of products.
#include "operations/operands.hpp"
#include "operations/sum_of_products.hpp"

namespace clsweep {
namespace {

const Signature sap_signature("sap",
                              {{"I", 32'000}, {"NA", 13}, {"NB", 7}, {"K", 900}, {"NO", 100}});

void sap_formula(const Terms& terms) {
  const auto a = terms.values("A");
  const auto b = terms.values("B");
  const auto c = terms.values("C");
  const auto pa = terms.indices("PA");
  const auto pb = terms.indices("PB");
  const auto po = terms.indices("PO");
  const auto o = terms.output();
  for (std::int64_t i = 0; i < o.extent(0); ++i) {
    for (std::int64_t k = 0; k < c.extent(0) && terms.owns(i); ++k) {
      o(i, po(k)) += c(k) * a(i, pa(k)) * b(i, pb(k));
    }
  }
}

Work sap_work(const Recipe& recipe) {
  Work work = work_from(sap_signature, recipe);
  const auto [i, k] = as_reals(work.dimensions, "I", "K");
  work.flops = 3 * i * k;
  return work;
}

void add_sap_values(Case& result, Recipe& recipe) {
  add_sums_of_products(result, recipe, {sap_signature, sap_formula});
}

}  // namespace

const Operation sap{sap_work, add_sap_values, nullptr, {{"A", "PA", "NA"}, {"B", "PB", "NB"}}};

}  // namespace clsweep
