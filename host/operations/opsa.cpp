// SPDX-License-Identifier: BSD-3-Clause
// Outer product scatter-add.
#include "operations/operands.hpp"
#include "operations/sum_of_products.hpp"

namespace clsweep {
namespace {

const Signature opsa_signature("opsa", {{"J", 60'000}, {"K", 13}, {"L", 20}, {"NO", 1000}}, "PO");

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
  add_sums_of_products(result, recipe, {opsa_signature, opsa_formula});
}

}  // namespace

const Operation opsa{opsa_work, add_opsa_values};

}  // namespace clsweep
