// SPDX-License-Identifier: BSD-3-Clause
// A bank of complex filters: the full convolution of each signal with its taps.
#include <cmath>

#include "operations/operands.hpp"
#include "operations/rounding.hpp"
#include "operations/signature.hpp"
#include "operations/tensor.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"

namespace clsweep {
namespace {

const Signature fir_signature("fir", {{"F", 256}, {"N", 16'384}, {"T", 32}});

/// Computes Y after applying `map` to each real. An `i_squared` of 1 adds up magnitudes.
template <typename Map = std::identity>
Array convolved(const Arrays& operands, double i_squared = -1, Map map = {}) {
  const std::vector<double> signals = widened(operands.at("X"), map);
  const std::vector<double> filters = widened(operands.at("TAPS"), map);
  const Tensor x(signals.data(), operands.at("X").shape());
  const Tensor taps(filters.data(), operands.at("TAPS").shape());
  const Shape shape{x.extent(0), x.extent(1) + taps.extent(1) - 1, 2};
  std::vector<double> sums(shape[0] * shape[1] * shape[2]);
  const Tensor y(sums.data(), shape);
  parallel_each(shape[0], 1, [&](std::int64_t f) {
    for (std::int64_t i = 0; i < x.extent(1); ++i) {
      const double re = x(f, i, 0);
      const double im = x(f, i, 1);
      for (std::int64_t t = 0; t < taps.extent(1); ++t) {
        y(f, i + t, 0) += taps(f, t, 0) * re + i_squared * taps(f, t, 1) * im;
        y(f, i + t, 1) += taps(f, t, 0) * im + taps(f, t, 1) * re;
      }
    }
  });
  return Array(std::move(sums)).reshaped(shape);
}

Work fir_work(const Ingredients& ingredients) {
  Work work = work_from_positive(fir_signature, ingredients);
  const auto [f, n, t] = as_reals(work.dimensions, "F", "N", "T");
  work.flops = 8 * f * n * t;
  return work;
}

void add_fir_values(Case& result, Ingredients& ingredients) {
  require_room(result, fir_signature);
  const auto [f, n, t] = as_reals(result.dimensions, "F", "N", "T");
  const double terms = 2 * std::min(n, t);
  if (terms > precision_of(ingredients.precision).largest_exact_integer) {
    refuse("T = {} is too long for exact sums in {}; use f64", t, name_of(ingredients.precision));
  }
  for (const Operand& operand : fir_signature.values) {
    add_dense_operand(result, ingredients, operand.name, shape_of(operand.axes, result.dimensions),
                      largest_exact_factor(ingredients.precision, terms));
  }
  const SumBound sum_bound(ingredients.precision, terms);
  const Array magnitudes = convolved(result.real.operands, 1, sum_bound.magnitude());
  result.real.outputs["Y"] = {convolved(result.real.operands),
                              sum_bound.of(widened(magnitudes), "Y")};
  result.exact.outputs["Y"] = exactly(convolved(result.exact.operands));
  add_mixed_values(result, ingredients, "Y",
                   [](const Arrays& operands) { return convolved(operands); });
  result.summary = fmt::format("{} filters of {} taps, on {} samples each", f, t, n);
}

}  // namespace

const Operation fir{fir_work, add_fir_values};

}  // namespace clsweep
