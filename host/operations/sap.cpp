// SPDX-License-Identifier: BSD-3-Clause
// Sparse accumulation of products, and its gradients.
#include "operations/operands.hpp"
#include "operations/sum_of_products.hpp"

namespace clsweep {
namespace {

const Integers sap_sizes{{"I", 32'000}, {"NA", 13}, {"NB", 7}, {"K", 900}, {"NO", 100}};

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

double sap_flops(const Integers& sizes) {
  const auto [i, k] = as_reals(sizes, "I", "K");
  return 3 * i * k;
}

template <char Of>
void sap_gradient(const Terms& terms) {
  const auto x = terms.values(Of == 'A' ? "B" : "A");
  const auto c = terms.values("C");
  const auto g = terms.values("G");
  const auto p = terms.indices(Of == 'A' ? "PA" : "PB");
  const auto px = terms.indices(Of == 'A' ? "PB" : "PA");
  const auto po = terms.indices("PO");
  const auto d = terms.output();
  for (std::int64_t i = 0; i < d.extent(0); ++i) {
    for (std::int64_t k = 0; k < c.extent(0) && terms.owns(i); ++k) {
      d(i, p(k)) += c(k) * g(i, po(k)) * x(i, px(k));
    }
  }
}

/// Counts the cheaper way: term by term, or with the terms of each pair of A and B summed first.
double sap_vjp_flops(const Integers& sizes) {
  const auto [i, k, na, nb] = as_reals(sizes, "I", "K", "NA", "NB");
  return i * std::min(5 * k, 2 * k + 4 * na * nb);
}

}  // namespace

const Operation sap = sums_of_products({"sap", sap_sizes}, sap_flops, {{"O", sap_formula}},
                                       {{"A", "PA", "NA"}, {"B", "PB", "NB"}});
const Operation sap_vjp = sums_of_products(
    {"sap_vjp", sap_sizes}, sap_vjp_flops,
    {{"dA", sap_gradient<'A'>, {{"A", "0"}}}, {"dB", sap_gradient<'B'>, {{"B", "0"}}}},
    {{"A", "PA", "NA"}, {"B", "PB", "NB"}, {"G", "PO", "NO"}});

}  // namespace clsweep
