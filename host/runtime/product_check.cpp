// SPDX-License-Identifier: BSD-3-Clause
#include "runtime/product_check.hpp"

#include "model/properties.hpp"
#include "support/parallel.hpp"
#include "support/random.hpp"

namespace clsweep {
namespace {

/// Gives an integer from -4 to 4, except 0. Random signs keep even the longest row's sums small.
int small_integer(std::uint64_t random_bits) {
  const auto top = static_cast<int>(random_bits >> 61);
  return top < 4 ? top - 4 : top - 3;
}

template <typename Real>
Array small_integers(std::size_t count, std::uint64_t seed) {
  std::vector<Real> values(count);
  parallel_each(count, 1 << 20, [&](std::size_t at) {
    values[at] = static_cast<Real>(small_integer(Random(seed, at).next()));
  });
  return Array(std::move(values));
}

template <typename Real>
void check_product_in(BoundDesign& bound, const Design& design, const Arrays& fixed) {
  const Integers& dimensions = bound.checks().dimensions();
  const bool is_spmv = design.operation == "spmv";
  const std::string factor = is_spmv ? "x" : "B";
  const std::string result = is_spmv ? "y" : "C";
  const std::size_t width = is_spmv ? 1 : dimensions.at("n");
  const auto starts = fixed.at("Ap").as<std::int32_t>();
  const auto indices = fixed.at("Aj").as<std::int32_t>();
  const Array values = values_with(bound.properties(), fixed, 1, small_integer);
  const Array dense = small_integers<Real>(dimensions.at("cols") * width, 2);
  std::vector<Real> product((starts.size() - 1) * width);
  parallel_each(starts.size() - 1, 1 << 12,
                [&, a = values.as<Real>(), b = dense.as<Real>()](std::size_t row) {
                  for (std::int32_t at = starts[row]; at < starts[row + 1]; ++at) {
                    for (std::size_t column = 0; column < width; ++column) {
                      product[row * width + column] += a[at] * b[indices[at] * width + column];
                    }
                  }
                });

  Arrays given{{factor, dense}};
  bound.update("Ax", values);
  if (fixed.contains(factor)) {
    bound.update(factor, dense);
    given.clear();
  }
  for (int overwrite = 0; overwrite <= static_cast<int>(design.can_overwrite()); ++overwrite) {
    given[result] = Array(std::vector<Real>(product.size(), 1));
    bound.call(given, overwrite != 0);
    const auto found = given[result].as<Real>();
    const Real start = is_spmv && overwrite == 0 ? 1 : 0;
    for (std::size_t at = 0; at < product.size(); ++at) {
      if (found[at] != product[at] + start) {
        throw Unsupported(
            fmt::format("{} is wrong on this device: in a test, {}[{}] is {}, expected {}",
                        design.name, result, at, found[at], product[at] + start));
      }
    }
  }
  for (const std::string& name : {std::string("Ax"), factor}) {
    if (fixed.contains(name)) {
      bound.update(name, fixed.at(name));
    }
  }
}

}  // namespace

bool can_check_product(const OpenDesign& open) {
  return open.is_built_in && (open.design.operation == "spmv" || open.design.operation == "spmm");
}

void check_product(BoundDesign& bound, const Design& design, const Arrays& fixed) {
  const auto check =
      design.precision == ElementType::f32 ? check_product_in<float> : check_product_in<double>;
  check(bound, design, fixed);
}

}  // namespace clsweep
