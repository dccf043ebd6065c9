// SPDX-License-Identifier: BSD-3-Clause
#include "bench/laid_out_case.hpp"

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
  LaidOutCase result;
  result.identity = layout_identity(design, test_case);
  const Stopwatch stopwatch;
  const Layout layout = lay_out(design, operands_of(test_case));
  result.arrays[ValueKind::real] = arrays_of(layout, test_case.real);
  result.time_ms = stopwatch.milliseconds();
  result.dimensions = layout.dimensions;
  result.properties = layout.properties;
  result.schedule = layout.schedule;
  for (const ValueKind kind : {ValueKind::exact, ValueKind::mixed}) {
    if (!test_case.values(kind).outputs.empty()) {
      result.arrays[kind] = arrays_of(layout, test_case.values(kind));
    }
  }
  for (const auto& [name, array] : result.arrays[ValueKind::real]) {
    result.bytes += array.bytes().size();
  }
  return result;
}

}  // namespace clsweep
