// SPDX-License-Identifier: BSD-3-Clause
// Sparse accumulation scatter-add with weights, and its gradients.
#include <algorithm>
#include <utility>

#include "operations/operands.hpp"
#include "operations/sum_of_products.hpp"
#include "support/parallel.hpp"

namespace clsweep {
namespace {

const Integers sasaw_sizes{{"E", 60'000}, {"NA", 13}, {"L", 32},    {"N", 900},
                           {"NW", 1000},  {"MW", 7},  {"NO", 1000}, {"MO", 100}};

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

double sasaw_flops(const Integers& sizes) {
  const auto [e, na, l, n, mw, no] = as_reals(sizes, "E", "NA", "L", "N", "MW", "NO");
  const double term_by_term = e * l * (2 * n + mw) + e * n;
  const double factored = e * l * mw * (2 * na + 1) + 2 * no * n * l;
  return std::min(term_by_term, factored);
}

template <char Of>
CLSWEEP_FOR_WIDE_VECTORS void sasaw_gradient(const Terms& terms) {
  const auto a = terms.values("A");
  const auto b = terms.values("B");
  const auto c = terms.values("C");
  const auto w = terms.values("W");
  const auto g = terms.values("G");
  const auto po1 = terms.indices("PO1");
  const auto pw1 = terms.indices("PW1");
  const auto pa = terms.indices("PA");
  const auto pw2 = terms.indices("PW2");
  const auto po2 = terms.indices("PO2");
  const auto d = terms.output();
  // An edge's terms of dA are summed for each l first, so that any vectors give the same bits.
  std::vector<double> by_column(Of == 'A' ? a.extent(1) * b.extent(1) : 0);
  const Tensor<double> da(by_column.data(), {a.extent(1), b.extent(1)});
  for (std::int64_t e = 0; e < po1.extent(0); ++e) {
    if (!terms.owns(Of == 'W' ? pw1(e) : e)) {
      continue;
    }
    for (std::int64_t n = 0; n < c.extent(0); ++n) {
#pragma omp simd
      for (std::int64_t l = 0; l < b.extent(1); ++l) {
        const double t = c(n) * g(po1(e), po2(n), l);
        if constexpr (Of == 'A') {
          da(pa(n), l) += t * b(e, l) * w(pw1(e), pw2(n), l);
        } else if constexpr (Of == 'B') {
          d(e, l) += t * a(e, pa(n)) * w(pw1(e), pw2(n), l);
        } else {
          d(pw1(e), pw2(n), l) += t * a(e, pa(n)) * b(e, l);
        }
      }
    }
    for (std::int64_t at = 0; at < std::ssize(by_column); ++at) {
      d(e, at / b.extent(1)) += std::exchange(by_column[at], 0);
    }
  }
}

double sasaw_vjp_flops(const Integers& sizes) {
  const auto [e, na, l, n, mw, no] = as_reals(sizes, "E", "NA", "L", "N", "MW", "NO");
  const double term_by_term = e * l * (5 * n + 5 * mw);
  const double factored = e * l * mw * (4 * na + 5) + 2 * no * n * l;
  return std::min(term_by_term, factored);
}

}  // namespace

const Operation sasaw =
    sums_of_products({"sasaw", sasaw_sizes, "PO1", "PW1"}, sasaw_flops, {{"O", sasaw_formula}},
                     {{"W", "PW1", "NW"}, {"A", "PO1"}, {"B", "PO1"}});
const Operation sasaw_vjp =
    sums_of_products({"sasaw_vjp", sasaw_sizes, "PO1", "PW1"}, sasaw_vjp_flops,
                     {{"dA", sasaw_gradient<'A'>, {{"A", "0"}}, "L"},
                      {"dB", sasaw_gradient<'B'>, {{"B", "0"}}, "N"},
                      {"dW", sasaw_gradient<'W'>, {{"W", "0"}}}},
                     {{"W", "PW1", "NW"}, {"G", "PO1", "NO"}});

}  // namespace clsweep
