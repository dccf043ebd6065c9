// SPDX-License-Identifier: BSD-3-Clause
// Outer product scatter-add with weights.
#include "operations/operands.hpp"
#include "operations/sum_of_products.hpp"

namespace clsweep {
namespace {

const Signature opsaw_signature("opsaw",
                                {{"J", 60'000}, {"K", 13}, {"L", 20}, {"NO", 1000}, {"NW", 1000}},
                                "PO", "PW");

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

Work opsaw_work(const Recipe& recipe) {
  Work work = work_from(opsaw_signature, recipe);
  const auto [j, k, l] = as_reals(work.dimensions, "J", "K", "L");
  work.flops = 2 * j * k * l + j * l;
  return work;
}

void add_opsaw_values(Case& result, Recipe& recipe) {
  add_sums_of_products(result, recipe, {opsaw_signature, opsaw_formula});
}

}  // namespace

const Operation opsaw{opsaw_work, add_opsaw_values, nullptr, {{"W", "PW", "NW"}}};

}  // namespace clsweep
