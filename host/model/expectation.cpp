// SPDX-License-Identifier: BSD-3-Clause
#include "model/expectation.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace clsweep {
namespace {

constexpr std::size_t most_magnitudes = 1 << 16;

/// However small an update is, the value that it changes has this share of the tolerance.
constexpr double least_share = 1.0 / 64;

/// Finds the median among some of the distinct magnitudes of one field. A marker such as FLT_MAX
/// then counts once, however many elements hold it.
template <typename ValueAt>
double typical_magnitude(ValueAt value_at, std::size_t count, std::size_t field,
                         std::size_t fields) {
  const auto counts = [&](std::size_t at) {
    return std::isfinite(value_at(at)) && value_at(at) != 0;
  };
  std::size_t counted = 0;
  for (std::size_t at = field; at < count; at += fields) {
    counted += counts(at) ? 1 : 0;
  }
  // An odd stride meets every column of a matrix whose width is a power of two.
  const std::size_t stride = counted / most_magnitudes | 1;
  std::vector<double> magnitudes;
  for (std::size_t at = field, seen = 0; at < count; at += fields) {
    if (counts(at) && seen++ % stride == 0) {
      magnitudes.push_back(std::abs(value_at(at)));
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
/// Only the elements that the kernel changes are typical, since a buffer may hold much else. A
/// bound also stays well below the change, or a design that did nothing would pass.
void Expectation::widen_bounds(const Array* start) {
  if (tolerances.empty()) {
    return;
  }
  const auto expected = values.as<double>();
  const auto given = bounds.as<double>();
  const bool has_start = start != nullptr && start->size() == expected.size();
  const Array first = has_start ? as_doubles(*start, fields) : values;
  const auto before = first.as<double>();
  const auto change = [&](std::size_t at) { return has_start ? expected[at] - before[at] : NAN; };
  const auto changed = [&](std::size_t at) { return change(at) != 0 ? expected[at] : 0; };
  const std::size_t step = tolerances.size();
  bounds = written_array<double>(expected.size(), [&](std::span<double> widened) {
    for (std::size_t field = 0; field < step; ++field) {
      const double typical = typical_magnitude(changed, expected.size(), field, step);
      const double typical_change = typical_magnitude(change, expected.size(), field, step);
      for (std::size_t at = field; at < expected.size(); at += step) {
        const double magnitude = std::isfinite(expected[at]) ? std::abs(expected[at]) + typical : 0;
        const double allowed = tolerances[field] * magnitude;
        const double cap = least_share * allowed + (std::abs(change(at)) + typical_change) / 4;
        widened[at] = given[given.size() > 1 ? at : 0] + std::fmin(allowed, cap);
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
