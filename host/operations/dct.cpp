// SPDX-License-Identifier: BSD-3-Clause
// The orthonormal DCT-II of every block of 8 x 8.
#include <cmath>
#include <numbers>
#include <numeric>

#include "operations/operands.hpp"
#include "operations/rounding.hpp"
#include "operations/signature.hpp"
#include "operations/tensor.hpp"
#include "support/arithmetic.hpp"
#include "support/parallel.hpp"

namespace clsweep {
namespace {

const Signature dct_signature("dct", {{"H", 4096}, {"W", 4096}});

constexpr int dct_side = 8;

/// The elements are wider than f64, so that the reference's own error is negligible.
using DctBlock = std::array<std::array<long double, dct_side>, dct_side>;

DctBlock dct_matrix() {
  DctBlock d{};
  for (int k = 0; k < dct_side; ++k) {
    for (int n = 0; n < dct_side; ++n) {
      d[k][n] = (k == 0 ? std::sqrt(0.125L) : 0.5L) *
                std::cos(std::numbers::pi_v<long double> * (2 * n + 1) * k / 16);
    }
  }
  return d;
}

/// Computes D X^T. Two calls give D X D^T.
DctBlock transform_rows(const DctBlock& x) {
  static const DctBlock d = dct_matrix();
  DctBlock y{};
  for (int k = 0; k < dct_side; ++k) {
    for (int row = 0; row < dct_side; ++row) {
      y[k][row] = std::inner_product(d[k].begin(), d[k].end(), x[row].begin(), 0.0L);
    }
  }
  return y;
}

Work dct_work(const Ingredients& ingredients) {
  Work work = work_from_positive(dct_signature, ingredients);
  const auto [h, w] = as_reals(work.dimensions, "H", "W");
  work.flops = 14 * h * w;
  return work;
}

void add_dct_values(Case& result, Ingredients& ingredients) {
  require_room(result, dct_signature);
  const Shape shape = shape_of({"H", "W"}, result.dimensions);
  const Array& given = result.real.operands["X"] = real_operand(ingredients, "X", shape);
  const Precision precision = precision_of(ingredients.precision);

  std::vector<double> values = widened(given);
  std::vector<double> bounds(values.size());
  const Tensor image(values.data(), shape);
  const Tensor bound(bounds.data(), shape);
  const std::int64_t across = ceil_div(shape[1], dct_side);
  parallel_each(ceil_div(shape[0], dct_side) * across, 1024, [&](std::int64_t index) {
    const std::int64_t top = index / across * dct_side;
    const std::int64_t left = index % across * dct_side;
    const auto for_each_element = [&](auto visit) {
      for (int y = 0; y < dct_side && top + y < shape[0]; ++y) {
        for (int x = 0; x < dct_side && left + x < shape[1]; ++x) {
          visit(y, x);
        }
      }
    };
    DctBlock block{};  // Elements beyond the image are 0.
    long double squares = 0;
    for_each_element([&](int y, int x) {
      block[y][x] = image(top + y, left + x);
      squares += block[y][x] * block[y][x];
    });
    const auto norm = static_cast<double>(std::sqrt(squares));
    require_no_overflow(dct_side * norm, "Y", ingredients.precision);
    block = transform_rows(transform_rows(block));
    for_each_element([&](int y, int x) {
      image(top + y, left + x) = static_cast<double>(block[y][x]);
      // The second term is for a device that flushes subnormal numbers to zero.
      bound(top + y, left + x) =
          32 * precision.unit_roundoff * norm + 256 * precision.smallest_normal;
    });
  });
  result.real.outputs["Y"] = {Array(std::move(values)).reshaped(shape), Array(std::move(bounds))};
  result.summary = fmt::format("{} x {}", shape[0], shape[1]);
}

}  // namespace

const Operation dct{dct_work, add_dct_values};

}  // namespace clsweep
