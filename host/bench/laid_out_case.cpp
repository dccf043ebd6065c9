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

std::string layout_identity(const Design& design, const Case& problem) {
  Json identity = Json::array({problem.hash});
  for (const LayoutUse& use : design.layouts) {
    identity.push_back(
        {use.name, parameters_of(use, design, problem.dimensions), use.operands, use.prefix});
  }
  return to_text(identity);
}

LaidOutCase lay_out(const Design& design, const Case& problem) {
  LaidOutCase result;
  result.identity = layout_identity(design, problem);
  const Stopwatch stopwatch;
  const Layout layout =
      lay_out(design, Operands{problem.precision, problem.dimensions, problem.real.operands});
  result.arrays[ValueKind::real] = arrays_of(layout, problem.real);
  result.time_ms = stopwatch.milliseconds();
  result.dimensions = layout.dimensions;
  result.schedule = layout.schedule;
  for (const ValueKind kind : {ValueKind::exact, ValueKind::mixed}) {
    if (!problem.values(kind).outputs.empty()) {
      result.arrays[kind] = arrays_of(layout, problem.values(kind));
    }
  }
  for (const auto& [name, array] : result.arrays[ValueKind::real]) {
    result.bytes += array.bytes().size();
  }
  return result;
}

}  // namespace clsweep
