// SPDX-License-Identifier: BSD-3-Clause
#include "model/expectation.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace clsweep {
namespace {

constexpr std::size_t most_magnitudes = 1 << 16;

/// Finds the median among some of the distinct magnitudes of one field. A marker such as FLT_MAX
/// then counts once, however many elements hold it.
double typical_magnitude(std::span<const double> values, std::size_t field, std::size_t fields) {
  // An odd stride meets every column of a matrix whose width is a power of two.
  const std::size_t stride = fields * (values.size() / fields / most_magnitudes | 1);
  std::vector<double> magnitudes;
  for (std::size_t at = field; at < values.size(); at += stride) {
    if (std::isfinite(values[at]) && values[at] != 0) {
      magnitudes.push_back(std::abs(values[at]));
    }
  }
  std::ranges::sort(magnitudes);
  const auto distinct = std::unique(magnitudes.begin(), magnitudes.end()) - magnitudes.begin();
  return distinct > 0 ? magnitudes[(distinct - 1) / 2] : 0;
}

}  // namespace

void Expectation::expect(Array expected) {
  values = std::move(expected);
  has_nan = values.type() == ElementType::f64 &&
            std::ranges::any_of(values.as<double>(), [](double each) { return std::isnan(each); });
}

/// An element near zero may be a difference of large terms, so a typical magnitude counts too.
void Expectation::widen_bounds() {
  if (tolerances.empty()) {
    return;
  }
  const auto expected = values.as<double>();
  const auto given = bounds.as<double>();
  bounds = written_array<double>(expected.size(), [&](std::span<double> widened) {
    for (std::size_t field = 0; field < tolerances.size(); ++field) {
      const double typical = typical_magnitude(expected, field, tolerances.size());
      for (std::size_t at = field; at < expected.size(); at += tolerances.size()) {
        const double magnitude = std::isfinite(expected[at]) ? std::abs(expected[at]) + typical : 0;
        widened[at] = given[given.size() > 1 ? at : 0] + tolerances[field] * magnitude;
      }
    }
  });
}

Array as_doubles(const Array& output, const std::vector<ElementType>& fields) {
  const std::vector<ElementType> types = fields.empty() ? std::vector{output.type()} : fields;
  const std::size_t word = size_of(output.type());
  return written_array<double>(
             output.size(),
             [&](std::span<double> doubles) {
               for (std::size_t field = 0; field < types.size(); ++field) {
                 visit_elements(
                     Array(types[field], {}, {}, nullptr), [&]<typename T>(std::span<const T>) {
                       for (std::size_t at = field; at < doubles.size(); at += types.size()) {
                         T value;
                         std::memcpy(&value, output.bytes().data() + at * word, sizeof value);
                         doubles[at] = static_cast<double>(value);
                       }
                     });
               }
             })
      .reshaped(output.shape());
}

}  // namespace clsweep
