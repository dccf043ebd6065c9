// SPDX-License-Identifier: BSD-3-Clause
#include "operations/sparse_product.hpp"

#include <algorithm>

#include "operations/reference_sum.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"

namespace clsweep {
namespace {

constexpr std::size_t elements_per_task = 4096;

template <typename Real>
Expectation product(const Arrays& operands, std::span<const Real> dense, const Array* start,
                    std::size_t width, Values kind, std::string_view output) {
  const auto starts = operands.at("Ap").as<std::int32_t>();
  const auto columns = operands.at("Aj").as<std::int32_t>();
  const auto values = operands.at("Ax").as<Real>();
  const auto first = start != nullptr ? start->as<Real>() : std::span<const Real>();

  std::vector<double> expected((starts.size() - 1) * width);
  std::vector<double> bounds(expected.size());
  parallel_ranges(expected.size(), elements_per_task, [&](std::size_t begin, std::size_t end) {
    for (std::size_t element = begin; element < end; ++element) {
      const std::size_t row = element / width;
      const std::size_t column = element % width;
      ReferenceSum<Real> sum(first.empty() ? 0 : first[element]);
      for (std::int32_t entry = starts[row]; entry < starts[row + 1]; ++entry) {
        sum.add_product(values[entry], dense[columns[entry] * width + column]);
      }
      if (!(sum.magnitude() <= std::numeric_limits<Real>::max())) {
        refuse("the terms of {}[{}] add up to {:g} in absolute value, which overflows {}", output,
               element, sum.magnitude(), name_of(element_type_of<Real>()));
      }
      const bool exact = kind == Values::integers && sum.magnitude() <= sum.largest_exact_integer;
      expected[element] = sum.value();
      bounds[element] = exact ? 0 : sum.bound();
    }
  });
  if (std::all_of(bounds.begin(), bounds.end(), [](double bound) { return bound == 0; })) {
    bounds = std::vector{0.0};
  }
  return {Array(std::move(expected)), Array(std::move(bounds))};
}

}  // namespace

Expectation sparse_product(const Arrays& operands, const Array& dense, const Array* start,
                           std::size_t width, Values kind, std::string_view output) {
  return dense.type() == ElementType::f32
             ? product(operands, dense.as<float>(), start, width, kind, output)
             : product(operands, dense.as<double>(), start, width, kind, output);
}

}  // namespace clsweep
