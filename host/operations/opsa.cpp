// SPDX-License-Identifier: BSD-3-Clause
// Outer product scatter-add, and its gradients.
#include "operations/operands.hpp"
#include "operations/sum_of_products.hpp"

namespace clsweep {
namespace {

const Integers opsa_sizes{{"J", 60'000}, {"K", 13}, {"L", 20}, {"NO", 1000}};
const Signature opsa_signature("opsa", opsa_sizes, "PO");
const Signature opsa_vjp_signature("opsa_vjp", opsa_sizes, "PO");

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

Work opsa_work(const Recipe& recipe) {
  Work work = work_from(opsa_signature, recipe);
  const auto [j, k, l] = as_reals(work.dimensions, "J", "K", "L");
  work.flops = 2 * j * k * l;
  return work;
}

void add_opsa_values(Case& result, Recipe& recipe) {
  add_sums_of_products(result, recipe, opsa_signature, {{"O", opsa_formula}});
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

Work opsa_vjp_work(const Recipe& recipe) {
  Work work = work_from(opsa_vjp_signature, recipe);
  const auto [j, k, l] = as_reals(work.dimensions, "J", "K", "L");
  work.flops = 4 * j * k * l;
  return work;
}

void add_opsa_vjp_values(Case& result, Recipe& recipe) {
  const Integers& sizes = result.dimensions;
  add_sums_of_products(result, recipe, opsa_vjp_signature,
                       {{"dA", opsa_gradient<'A'>, {{"A", 0}}, sizes.at("L")},
                        {"dB", opsa_gradient<'B'>, {{"B", 0}}, sizes.at("K")}});
}

}  // namespace

const Operation opsa{opsa_work, add_opsa_values};
const Operation opsa_vjp{opsa_vjp_work, add_opsa_vjp_values, nullptr, {{"G", "PO", "NO"}}};

}  // namespace clsweep
