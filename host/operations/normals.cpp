// SPDX-License-Identifier: BSD-3-Clause
// The unit normals of a depth image's points.
#include <cmath>
#include <limits>

#include "operations/drawn.hpp"
#include "operations/operands.hpp"
#include "operations/rounding.hpp"
#include "operations/signature.hpp"
#include "operations/tensor.hpp"
#include "support/error.hpp"

namespace clsweep {
namespace {

const Signature normals_signature("normals", {{"H", 2048}, {"W", 2048}});

constexpr double missing = std::numeric_limits<double>::quiet_NaN();

/// The elements are wider than f64, so that the reference's own error is negligible.
using Vector3 = std::array<long double, 3>;

long double length_of(const Vector3& v) {
  return std::sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
}

/// Draws a rough surface over a jittered grid, with 4% of the points missing.
Array generated_points(const Ingredients& ingredients, const Shape& shape) {
  return drawn(ingredients, "V", shape, [&](Random& random, std::int64_t at) {
    const std::array place{at / 3 % shape[1], at / 3 / shape[1], std::int64_t{1000}};
    const double value = (static_cast<double>(place[at % 3]) + 0.4 * random.signed_unit()) / 500;
    return at % 3 == 0 && random.below(25) == 0 ? missing : value;
  });
}

/// Returns the normal of the sides a and b, and the error that a kernel may make in the normal.
std::pair<Vector3, double> normal_of(const Vector3& a, const Vector3& b, ElementType type) {
  const Precision precision = precision_of(type);
  const Vector3 cross{a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2],
                      a[0] * b[1] - a[1] * b[0]};
  const long double length = length_of(cross);
  const long double sides = length_of(a) * length_of(b);
  const Vector3 normal{cross[0] / length, cross[1] / length, cross[2] / length};
  if (std::isnan(sides) || sides == 0) {
    return {normal, 0};
  }
  const auto bound = static_cast<double>(8 * precision.unit_roundoff * (1 + sides / length));
  if (bound >= 1) {  // Rounding decides whether such sides are parallel.
    return {normal, std::numeric_limits<double>::infinity()};
  }
  if (8 * sides > precision.largest ||
      length < precision.smallest_normal / precision.unit_roundoff) {
    refuse("V: found a cross product of the length {:g}, which {} cannot hold; scale V",
           static_cast<double>(length), name_of(type));
  }
  return {normal, bound};
}

Work normals_work(const Ingredients& ingredients) {
  Work work = work_from_positive(normals_signature, ingredients);
  const auto [h, w] = as_reals(work.dimensions, "H", "W");
  work.flops = 24 * (h - 1) * (w - 1);
  return work;
}

void add_normals_values(Case& result, Ingredients& ingredients) {
  require_room(result, normals_signature);
  const Shape shape = shape_of({"H", "W", "3"}, result.dimensions);
  const std::optional<Array> given =
      given_operand(ingredients, "V", shape, ingredients.precision, Missing::allowed);
  const std::vector<double> points =
      widened(result.real.operands["V"] = given ? *given : generated_points(ingredients, shape));

  std::vector<double> values(points.size(), missing);
  std::vector<double> bounds(points.size());
  const Tensor v(points.data(), shape);
  const Tensor normals(values.data(), shape);
  const Tensor allowed(bounds.data(), shape);
  parallel_each(shape[0] - 1, 16, [&](std::int64_t y) {
    for (std::int64_t x = 0; x + 1 < shape[1]; ++x) {
      Vector3 a{};
      Vector3 b{};
      for (int part = 0; part < 3; ++part) {
        const long double here = v(y, x, part);
        a[part] = v(y, x + 1, part) - here;
        b[part] = v(y + 1, x, part) - here;
      }
      const auto [normal, bound] = normal_of(a, b, ingredients.precision);
      for (int part = 0; part < 3; ++part) {
        normals(y, x, part) = static_cast<double>(normal[part]);
        allowed(y, x, part) = bound;
      }
    }
  });
  result.real.outputs["NORMALS"] = {Array(std::move(values)).reshaped(shape),
                                    Array(std::move(bounds))};
  result.summary = fmt::format("{} x {} points", shape[0], shape[1]);
}

}  // namespace

const Operation normals{normals_work, add_normals_values};

}  // namespace clsweep
