// SPDX-License-Identifier: BSD-3-Clause
// Outer product scatter-add, and its gradients.
#include "operations/operands.hpp"
#include "operations/sum_of_products.hpp"

namespace clsweep {
namespace {

const Integers opsa_sizes{{"J", 60'000}, {"K", 13}, {"L", 20}, {"NO", 1000}};

void opsa_formula(const Terms& terms) {
  const auto a = terms.values("A");
  const auto b = terms.values("B");
  const auto po = terms.indices("PO");
  const auto o = terms.output();
  for (std::int64_t j = 0; j < po.extent(0); ++j) {
    for (std::int64_t k = 0; k < o.extent(1) && terms.owns(po(j)); ++k) {
      for (std::int64_t l = 0; l < o.extent(2); ++l) {
        o(po(j), k, l) += a(j, k) * b(j, l);
      }
    }
  }
}

double opsa_flops(const Integers& sizes) {
  const auto [j, k, l] = as_reals(sizes, "J", "K", "L");
  return 2 * j * k * l;
}

template <char Of>
void opsa_gradient(const Terms& terms) {
  const auto a = terms.values("A");
  const auto b = terms.values("B");
  const auto g = terms.values("G");
  const auto po = terms.indices("PO");
  const auto d = terms.output();
  for (std::int64_t j = 0; j < po.extent(0); ++j) {
    for (std::int64_t k = 0; k < g.extent(1) && terms.owns(j); ++k) {
      for (std::int64_t l = 0; l < g.extent(2); ++l) {
        if constexpr (Of == 'A') {
          d(j, k) += g(po(j), k, l) * b(j, l);
        } else {
          d(j, l) += g(po(j), k, l) * a(j, k);
        }
      }
    }
  }
}

double opsa_vjp_flops(const Integers& sizes) {
  const auto [j, k, l] = as_reals(sizes, "J", "K", "L");
  return 4 * j * k * l;
}

}  // namespace

const Operation opsa = sums_of_products({"opsa", opsa_sizes, "PO"}, opsa_flops,
                                        {{"O", opsa_formula}}, {{"A", "PO"}, {"B", "PO"}});
const Operation opsa_vjp = sums_of_products(
    {"opsa_vjp", opsa_sizes, "PO"}, opsa_vjp_flops,
    {{"dA", opsa_gradient<'A'>, {{"A", "0"}}, "L"}, {"dB", opsa_gradient<'B'>, {{"B", "0"}}, "K"}},
    {{"G", "PO", "NO"}});

}  // namespace clsweep
