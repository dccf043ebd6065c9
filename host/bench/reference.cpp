// SPDX-License-Identifier: BSD-3-Clause
#include "bench/reference.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "bench/compare.hpp"
#include "model/scalar.hpp"
#include "runtime/host_arrays.hpp"

namespace clsweep {
namespace {

/// An element that a design leaves alone, or adds to, depends on what its output started from. So
/// the reference runs from two starts, which every type can hold.
constexpr std::array<std::int64_t, 2> starts{85, 42};

Array filled_with(std::int64_t start, ElementType type, const Expectation& output) {
  const std::vector<ElementType> fields = output.fields.empty() ? std::vector{type} : output.fields;
  std::string one;
  for (std::size_t at = 0; at < fields.size(); at = one.size() / size_of(type)) {
    one += scalar_of(start, fields[at]).bytes();
  }
  std::string all;
  for (std::size_t at = 0; at < output.values.size(); at += fields.size()) {
    all += one;
  }
  return flat_copy_of({type, {}, all, nullptr}).reshaped(output.values.shape());
}

Arrays outputs_from(std::int64_t start, Case trial, ValueKind kind, const ApplyReference& run) {
  for (const std::string& name : trial.unanswered) {
    const ElementType type = trial.type_of_buffer(name).value_or(trial.precision);
    const Array filled = filled_with(start, type, trial.real.outputs.at(name));
    trial.real.operands.try_emplace(name, filled);
    trial.values(kind).operands.try_emplace(name, filled);
  }
  const std::unique_ptr<Contestant> reference = run(trial, kind);
  if (const std::optional<std::string> damage = reference->damage()) {
    refuse("{}", *damage);
  }
  Arrays outputs;
  for (const std::string& name : trial.unanswered) {
    outputs[name] =
        flat_copy_of(reference->read(name)).reshaped(trial.real.outputs.at(name).values.shape());
  }
  return outputs;
}

struct Census {
  std::size_t all = 0;  ///< The elements that the case wants compared.
  std::size_t steady = 0;
  std::size_t nan = 0;
};

/// Expects the first result, except for the elements in which the second result differs.
Census expect_steady(Expectation& output, const Array* start, const Array& first,
                     const Array& second) {
  const Array one = as_doubles(first, output.fields);
  const Array other = as_doubles(second, output.fields);
  output.expect(output.values.type() == ElementType::f64 ? one : first);
  output.widen_bounds(start);
  const auto bounds = output.bounds.as<double>();
  Census census;
  std::vector<double> kept(one.size(), std::numeric_limits<double>::infinity());
  for (std::size_t at = 0; at < kept.size(); ++at) {
    const double bound = bounds[bounds.size() > 1 ? at : 0];
    const double value = one.as<double>()[at];
    const double again = other.as<double>()[at];
    const bool agree = value == again || std::abs(value - again) <= bound ||
                       (std::isnan(value) && std::isnan(again));
    const bool is_unset = value == starts[0] && again == starts[1];
    census.all += std::isfinite(bound) ? 1 : 0;
    if (std::isfinite(bound) && agree && !is_unset) {
      kept[at] = bound;
      ++census.steady;
      census.nan += std::isnan(value) ? 1 : 0;
    }
  }
  output.bounds = Array(std::move(kept));
  return census;
}

void add_doubts(std::vector<std::string>& doubts, const std::string& name, const Census& census) {
  if (census.all > 0 && census.steady == 0) {
    refuse(
        "it sets no element of {}; if it adds to what is there, make that an operand too, or zero "
        "it with a `fill` step",
        name);
  }
  if (census.all > 0 && census.nan == census.steady) {
    refuse("it gives only NaN in {}; does it read past an operand's end?", name);
  }
  for (const auto& [count, how] :
       {std::pair(census.all - census.steady, "unset or unsteady; they are not compared"),
        std::pair(census.nan, "as NaN, which every design must then give too")}) {
    if (count > 0) {
      doubts.push_back(
          fmt::format("leaves {} of the {} elements of {} {}", count, census.all, name, how));
    }
  }
}

}  // namespace

std::vector<std::string> answer_by_reference(Case& test_case, const ApplyReference& run) {
  std::vector<std::string> doubts;
  for (const auto& [set, kind] : test_case.kinds()) {
    const Arrays first = outputs_from(starts[0], test_case, kind, run);
    const Arrays second = outputs_from(starts[1], test_case, kind, run);
    ValueSet& values = test_case.values(kind);
    for (const auto& [name, result] : first) {
      const Array* start = values.start_of(name);
      const Census census = expect_steady(values.outputs.at(name), start, result, second.at(name));
      if (kind != ValueKind::real) {
        continue;
      }
      add_doubts(doubts, name, census);
      if (census.all > 0 && start != nullptr && have_same_bytes(*start, result)) {
        doubts.push_back(fmt::format("leaves {} as it was, so it checks little", name));
      }
    }
  }
  return doubts;
}

}  // namespace clsweep
