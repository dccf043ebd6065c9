// SPDX-License-Identifier: BSD-3-Clause
// Sparse accumulation of products, and its gradients.
#include "operations/operands.hpp"
#include "operations/sum_of_products.hpp"

namespace clsweep {
namespace {

const Integers sap_sizes{{"I", 32'000}, {"NA", 13}, {"NB", 7}, {"K", 900}, {"NO", 100}};
const Signature sap_signature("sap", sap_sizes);
const Signature sap_vjp_signature("sap_vjp", sap_sizes);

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
  add_sums_of_products(result, recipe, sap_signature, {{"O", sap_formula}});
}

/// The gradient of the operand that `own` indexes.
void sap_gradient(const Terms& terms, const char* own, const char* other, const char* of_other) {
  const auto x = terms.values(other);
  const auto c = terms.values("C");
  const auto g = terms.values("G");
  const auto p = terms.indices(own);
  const auto px = terms.indices(of_other);
  const auto po = terms.indices("PO");
  const auto d = terms.output();
  for (std::int64_t i = 0; i < d.extent(0); ++i) {
    for (std::int64_t k = 0; k < c.extent(0) && terms.owns(i); ++k) {
      d(i, p(k)) += c(k) * g(i, po(k)) * x(i, px(k));
    }
  }
}

/// Term by term, or with the terms of each pair of A and B summed first.
Work sap_vjp_work(const Recipe& recipe) {
  Work work = work_from(sap_vjp_signature, recipe);
  const auto [i, k, na, nb] = as_reals(work.dimensions, "I", "K", "NA", "NB");
  work.flops = i * std::min(5 * k, 2 * k + 4 * na * nb);
  return work;
}

void add_sap_vjp_values(Case& result, Recipe& recipe) {
  add_sums_of_products(
      result, recipe, sap_vjp_signature,
      {{"dA", [](const Terms& terms) { sap_gradient(terms, "PA", "B", "PB"); }, {{"A", 0}}},
       {"dB", [](const Terms& terms) { sap_gradient(terms, "PB", "A", "PA"); }, {{"B", 0}}}});
}

}  // namespace

const Operation sap{sap_work, add_sap_values, nullptr, {{"A", "PA", "NA"}, {"B", "PB", "NB"}}};
const Operation sap_vjp{sap_vjp_work,
                        add_sap_vjp_values,
                        nullptr,
                        {{"A", "PA", "NA"}, {"B", "PB", "NB"}, {"G", "PO", "NO"}}};

}  // namespace clsweep
