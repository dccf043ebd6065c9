// SPDX-License-Identifier: BSD-3-Clause
#include "bench/laid_out_case.hpp"

#include <fmt/ranges.h>

#include "model/json.hpp"
#include "support/stopwatch.hpp"

namespace clsweep {
namespace {

Arrays arrays_of(const Layout& layout, const ValueSet& values) {
  Arrays arrays = layout.tables;
  for (const auto& [name, reordering] : layout.reorderings) {
    arrays[name] = reorder(reordering, values.operands);
  }
  return arrays;
}

Usage usage_of(const Layout& layout, const Arrays& arrays, double time_ms) {
  Usage usage;
  usage.layout_ms = time_ms;
  usage.layout_bytes = 0;
  for (const auto& [name, array] : arrays) {
    *usage.layout_bytes += array.bytes().size();
  }
  if (!layout.properties.empty()) {
    usage.properties = fmt::to_string(fmt::join(layout.properties, " "));
  }
  if (layout.schedule) {
    usage.cycles = layout.schedule->cycles;
    usage.padding_percent = layout.schedule->padding_percent;
  }
  return usage;
}

}  // namespace

std::string layout_identity(const Design& design, const Case& test_case) {
  Json identity = Json::array({test_case.hash});
  for (const LayoutUse& use : design.layouts) {
    identity.push_back(
        {use.name, parameters_of(use, design, test_case.dimensions), use.operands, use.prefix});
  }
  return to_text(identity);
}

LaidOutCase lay_out(const Design& design, const Case& test_case) {
  const std::string identity = layout_identity(design, test_case);
  const Stopwatch stopwatch;
  const Layout layout = lay_out(design, operands_of(test_case));
  const Arrays real = arrays_of(layout, test_case.real);
  // The time covers the structure and one value set, which is what a user would pay.
  const Usage usage =
      design.layouts.empty() ? Usage() : usage_of(layout, real, stopwatch.milliseconds());
  LaidOutCase result{identity, layout.dimensions, {{ValueKind::real, real}}, usage};
  for (const ValueKind kind : {ValueKind::exact, ValueKind::mixed}) {
    if (!test_case.values(kind).outputs.empty()) {
      result.arrays[kind] = arrays_of(layout, test_case.values(kind));
    }
  }
  return result;
}

}  // namespace clsweep
