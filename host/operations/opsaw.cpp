// SPDX-License-Identifier: BSD-3-Clause
// Outer product scatter-add with weights, and its gradients.
#include "operations/operands.hpp"
#include "operations/sum_of_products.hpp"

namespace clsweep {
namespace {

const Integers opsaw_sizes{{"J", 60'000}, {"K", 13}, {"L", 20}, {"NO", 1000}, {"NW", 1000}};

void opsaw_formula(const Terms& terms) {
  const auto a = terms.values("A");
  const auto b = terms.values("B");
  const auto w = terms.values("W");
  const auto po = terms.indices("PO");
  const auto pw = terms.indices("PW");
  const auto o = terms.output();
  for (std::int64_t j = 0; j < po.extent(0); ++j) {
    for (std::int64_t k = 0; k < o.extent(1) && terms.owns(po(j)); ++k) {
      for (std::int64_t l = 0; l < o.extent(2); ++l) {
        o(po(j), k, l) += a(j, k) * b(j, l) * w(pw(j), l);
      }
    }
  }
}

double opsaw_flops(const Integers& sizes) {
  const auto [j, k, l] = as_reals(sizes, "J", "K", "L");
  return 2 * j * k * l + j * l;
}

template <char Of>
void opsaw_gradient(const Terms& terms) {
  const auto a = terms.values("A");
  const auto b = terms.values("B");
  const auto w = terms.values("W");
  const auto g = terms.values("G");
  const auto po = terms.indices("PO");
  const auto pw = terms.indices("PW");
  const auto d = terms.output();
  for (std::int64_t j = 0; j < po.extent(0); ++j) {
    for (std::int64_t k = 0; k < g.extent(1) && terms.owns(Of == 'W' ? pw(j) : j); ++k) {
      for (std::int64_t l = 0; l < g.extent(2); ++l) {
        if constexpr (Of == 'A') {
          d(j, k) += g(po(j), k, l) * b(j, l) * w(pw(j), l);
        } else if constexpr (Of == 'B') {
          d(j, l) += g(po(j), k, l) * a(j, k) * w(pw(j), l);
        } else {
          d(pw(j), l) += g(po(j), k, l) * a(j, k) * b(j, l);
        }
      }
    }
  }
}

double opsaw_vjp_flops(const Integers& sizes) {
  const auto [j, k, l] = as_reals(sizes, "J", "K", "L");
  return 4 * j * k * l + 4 * j * l;
}

}  // namespace

const Operation opsaw =
    sums_of_products({"opsaw", opsaw_sizes, "PO", "PW"}, opsaw_flops, {{"O", opsaw_formula}},
                     {{"W", "PW", "NW"}, {"A", "PO"}, {"B", "PO"}});
const Operation opsaw_vjp =
    sums_of_products({"opsaw_vjp", opsaw_sizes, "PO", "PW"}, opsaw_vjp_flops,
                     {{"dA", opsaw_gradient<'A'>, {{"A", "0"}}, "L"},
                      {"dB", opsaw_gradient<'B'>, {{"B", "0"}}, "K"},
                      {"dW", opsaw_gradient<'W'>, {{"W", "0"}}, "K"}},
                     {{"W", "PW", "NW"}, {"G", "PO", "NO"}});

}  // namespace clsweep
