// SPDX-License-Identifier: BSD-3-Clause
#include "runtime/product_check.hpp"

#include "support/parallel.hpp"

namespace clsweep {
namespace {

/// Draws integers from -4 to 4, except 0. Random signs keep even the longest row's sums small.
template <typename Real>
Array small_integers(std::size_t count, std::uint64_t seed) {
  std::vector<Real> values(count);
  parallel_each(count, 1 << 20, [&](std::size_t at) {
    const std::uint64_t mixed = (at + (seed << 40)) * 0x9E3779B97F4A7C15;
    const auto bits = static_cast<int>((mixed ^ mixed >> 32) * 0x9E3779B97F4A7C15 >> 61);
    values[at] = static_cast<Real>(bits < 4 ? bits - 4 : bits - 3);
  });
  return Array(std::move(values));
}

template <typename Real>
void check_product_in(BoundDesign& bound, const Design& design, std::size_t columns,
                      const Arrays& fixed) {
  const auto starts = fixed.at("Ap").as<std::int32_t>();
  const auto indices = fixed.at("Aj").as<std::int32_t>();
  const std::size_t rows = starts.size() - 1;
  const Array values = small_integers<Real>(indices.size(), 1);
  const Array x = small_integers<Real>(columns, 2);
  std::vector<Real> product(rows);
  parallel_each(rows, 1 << 14, [&, a = values.as<Real>(), factors = x.as<Real>()](std::size_t row) {
    for (std::int32_t at = starts[row]; at < starts[row + 1]; ++at) {
      product[row] += a[at] * factors[indices[at]];
    }
  });

  Arrays given{{"x", x}};
  bound.update("Ax", values);
  if (fixed.contains("x")) {
    bound.update("x", x);
    given.clear();
  }
  for (int overwrite = 0; overwrite <= static_cast<int>(design.can_overwrite()); ++overwrite) {
    given["y"] = Array(std::vector<Real>(rows, 1));
    bound.call(given, overwrite != 0);
    const auto y = given["y"].as<Real>();
    for (std::size_t row = 0; row < rows; ++row) {
      if (const Real expected = product[row] + static_cast<Real>(1 - overwrite);
          y[row] != expected) {
        throw Unsupported(
            fmt::format("{} is wrong on this device: in a test, y[{}] is {}, expected {}",
                        design.name, row, y[row], expected));
      }
    }
  }
  for (const char* name : {"Ax", "x"}) {
    if (fixed.contains(name)) {
      bound.update(name, fixed.at(name));
    }
  }
}

}  // namespace

void check_product(BoundDesign& bound, const Design& design, const Integers& dimensions,
                   const Arrays& fixed) {
  const auto check =
      design.precision == ElementType::f32 ? check_product_in<float> : check_product_in<double>;
  check(bound, design, dimensions.at("cols"), fixed);
}

}  // namespace clsweep
