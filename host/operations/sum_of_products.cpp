// SPDX-License-Identifier: BSD-3-Clause
#include "operations/sum_of_products.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "operations/drawn.hpp"
#include "operations/operands.hpp"
#include "operations/rounding.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"

namespace clsweep {
namespace {

using Counts = std::vector<double>;

constexpr double negligible = 1e-20;

class Reference {
 public:
  Reference(const Signature& signature, const SumOfProducts& sum, const Case& test_case,
            const Arrays& indices)
      : signature_(signature), sum_(sum), precision_(test_case.precision) {
    const Scope sizes(test_case.dimensions.begin(), test_case.dimensions.end());
    terms_per_hit_ = static_cast<double>(evaluate(sum.terms_per_hit, sizes));
    const Signature::Axes& axes =
        std::ranges::find(signature.outputs, sum.output, &Operand::name)->axes;
    shape_ = shape_of(axes, test_case.dimensions);
    size_ = static_cast<std::size_t>(element_count(axes, test_case.dimensions));
    for (const std::string& axis : axes) {
      hits_.push_back(size_ > 0 ? hits_on(axis, test_case.dimensions.at(axis), indices) : Counts());
    }
    for (const Operand& operand : signature.values) {
      const std::string& name = operand.name;
      powers_.emplace_back(name,
                           sum.powers.contains(name) ? evaluate(sum.powers.at(name), sizes) : 1);
      factors_ += powers_.back().second;
    }
  }

  const std::string& output() const { return sum_.output; }
  double factors() const { return factors_; }

  double most_terms() const {
    double terms = terms_per_hit_;
    for (const Counts& hits : hits_) {
      terms *= hits.empty() ? 0 : std::ranges::max(hits);
    }
    return terms;
  }

  Array values_of(const Arrays& operands) const {
    return Array(sums(operands, std::identity())).reshaped(shape_);
  }

  Expectation of_reals(const Arrays& operands) const {
    const auto absolute = [](double value) { return std::abs(value); };
    return {values_of(operands), Array(bounds(operands, sums(operands, absolute), -1))};
  }

  /// Positive integers are their own magnitudes.
  Expectation of_integers(const Arrays& operands) const {
    std::vector<double> values = sums(operands, std::identity());
    std::vector<double> allowed =
        bounds(operands, values, precision_of(precision_).largest_exact_integer - 1);
    if (std::ranges::all_of(allowed, [](double bound) { return bound == 0; })) {
      allowed = std::vector{0.0};
    }
    return {Array(std::move(values)).reshaped(shape_), Array(std::move(allowed))};
  }

 private:
  Counts hits_on(const std::string& axis, std::int64_t extent, const Arrays& indices) const {
    for (const Operand& operand : signature_.indices) {
      if (operand.range == axis) {
        Counts hits(extent, 0);
        for (const std::int32_t index : indices.at(operand.name).as<std::int32_t>()) {
          ++hits[index];
        }
        return hits;
      }
    }
    Counts once(extent, 1);
    return once;
  }

  double terms_of(std::size_t element) const {
    double terms = terms_per_hit_;
    for (std::size_t axis = hits_.size(); axis-- > 0; element /= hits_[axis].size()) {
      terms *= hits_[axis][element % hits_[axis].size()];
    }
    return terms;
  }

  template <typename Transform>
  std::vector<double> sums(Arrays operands, Transform transform) const {
    for (const auto& [name, power] : powers_) {
      operands[name] = Array(widened(operands[name], transform)).reshaped(operands[name].shape());
    }
    std::vector<double> output(size_);
    const auto rows = static_cast<std::size_t>(shape_.front());
    parallel_ranges(rows, rows / (4 * thread_count()) + 1, [&](auto begin, auto end) {
      sum_.formula({operands,
                    {output.data(), shape_},
                    static_cast<std::int64_t>(begin),
                    static_cast<std::int64_t>(end)});
    });
    return output;
  }

  /// Returns how much the other factors of a term can magnify what one factor loses to underflow.
  double magnification(const Arrays& operands) const {
    double product = 1;
    for (const auto& [name, power] : powers_) {
      const double largest = visit_elements(operands.at(name), [](auto elements) {
        return std::accumulate(elements.begin(), elements.end(), 1.0, [](double most, double next) {
          return std::max(most, std::abs(next));
        });
      });
      product *= std::pow(largest, power);
    }
    return product;
  }

  /// Returns bounds that hold for any order of products and sums, even with common factors taken
  /// out. They include the reference's own rounding. Sums up to `exact_limit` must be exact.
  std::vector<double> bounds(const Arrays& operands, std::vector<double> magnitudes,
                             double exact_limit) const {
    const Precision precision = precision_of(precision_);
    const double flushed = 4 * factors_ * precision.smallest_normal;
    const double most = magnification(operands);
    // One huge operand must not widen the bounds of terms that it has no part in.
    const std::vector<double> magnified =
        flushed * most > negligible
            ? sums(operands, [](double value) { return std::max(std::abs(value), 1.0); })
            : std::vector<double>();
    parallel_ranges(magnitudes.size(), 1 << 14, [&](std::size_t begin, std::size_t end) {
      double terms = -1;
      double growth = 0;
      for (std::size_t element = begin; element < end; ++element) {
        double& magnitude = magnitudes[element];
        if (const double next = terms_of(element); next != terms) {
          terms = next;
          const double own = precision_of<double>().growth(terms + factors_);
          growth = (precision.growth(terms + factors_) + own) / (1 - own);
        }
        const double underflow = flushed * (magnified.empty() ? terms * most : magnified[element]);
        if (!(magnitude + underflow <= precision.largest)) {
          refuse("the terms of {}[{}] add up to {:g} in absolute value, which overflows {}",
                 output(), element, magnitude + underflow, name_of(precision_));
        }
        magnitude = magnitude <= exact_limit ? 0 : growth * magnitude + underflow;
      }
    });
    return magnitudes;
  }

  const Signature& signature_;
  const SumOfProducts& sum_;
  ElementType precision_;
  Shape shape_;
  std::size_t size_ = 0;
  std::vector<Counts> hits_;  ///< How often each index occurs, for each axis of the output.
  std::vector<std::pair<std::string, double>> powers_;
  double terms_per_hit_ = 0;
  double factors_ = 0;
};

/// Draws integers that are as varied as the longest sum allows. If even twos throughout would not
/// stay exact, draws ones and just enough twos for the sum to reach a quarter of the limit.
Array exact_operand(const Ingredients& ingredients, const std::string& name, const Shape& shape,
                    const std::vector<Reference>& references) {
  double largest_factor = 255;
  double share_of_twos = 0.5;
  for (const Reference& reference : references) {
    const double largest_term =
        precision_of(ingredients.precision).largest_exact_integer / (reference.most_terms() + 1);
    const double root = 1 / reference.factors();
    largest_factor = std::min(largest_factor, std::pow(largest_term, root));
    share_of_twos = std::clamp(std::pow(largest_term / 4, root) - 1, 0.0, share_of_twos);
  }
  if (largest_factor >= 2) {
    return integer_operand(ingredients, name, shape, static_cast<std::uint32_t>(largest_factor));
  }
  return drawn(ingredients, name, shape,
               [=](Random& random) { return random.unit() < share_of_twos ? 2 : 1; });
}

void add_sums_of_products(Case& result, const Ingredients& ingredients, const Signature& signature,
                          const std::vector<SumOfProducts>& outputs) {
  require_room(result, signature);
  const Arrays indices = index_operands(signature, ingredients, result.dimensions);
  std::vector<Reference> references;
  references.reserve(outputs.size());
  for (const SumOfProducts& output : outputs) {
    references.emplace_back(signature, output, result, indices);
  }
  result.real.operands = result.exact.operands = indices;
  for (const Operand& operand : signature.values) {
    const Shape shape = shape_of(operand.axes, result.dimensions);
    result.real.operands[operand.name] = real_operand(ingredients, operand.name, shape);
    result.exact.operands[operand.name] =
        exact_operand(ingredients, operand.name, shape, references);
  }
  double most_terms = 0;
  for (const Reference& reference : references) {
    const std::string& name = reference.output();
    result.real.outputs[name] = reference.of_reals(result.real.operands);
    result.exact.outputs[name] = reference.of_integers(result.exact.operands);
    add_mixed_values(result, ingredients, name, std::bind_front(&Reference::values_of, &reference));
    most_terms = std::max(most_terms, reference.most_terms());
  }

  for (const auto& [dimension, fallback] : signature.defaults) {
    result.summary += fmt::format("{} {}, ", dimension, result.dimensions.at(dimension));
  }
  result.summary += fmt::format("at most {} terms in a sum", most_terms);
}

}  // namespace

Operation sums_of_products(const Signature& signature, double (*flops)(const Integers&),
                           const std::vector<SumOfProducts>& outputs,
                           const std::vector<Gather>& gathers) {
  const auto count_work = [=](const Ingredients& ingredients) {
    Work work = work_from(signature, ingredients);
    work.flops = flops(work.dimensions);
    return work;
  };
  const auto add_values = [=](Case& result, const Ingredients& ingredients) {
    add_sums_of_products(result, ingredients, signature, outputs);
  };
  return {count_work, add_values, nullptr, gathers};
}

}  // namespace clsweep
