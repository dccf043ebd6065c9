// SPDX-License-Identifier: BSD-3-Clause
// This is the only code that knows records and finals of schema 1.
#include "results/upgrade.hpp"

#include <set>

#include "model/columns.hpp"
#include "results/row.hpp"

namespace clsweep {
namespace {

/// Schema 1 has a key for each knob and dimension, named as its column is. A knob in lower case is
/// taken out of `stored`, since a field of schema 2 may have its name.
Record with_knobs_and_dimensions(Json& stored) {
  const auto other_knobs = field_or(stored, "knob_columns", std::set<std::string>());
  Json knobs = Json::object();
  Integers dimensions;
  for (const auto& [key, value] : stored.get_ref<const Json::object_t&>()) {
    if (key.starts_with("size_") || column_of(key) == key) {
      dimensions[key.substr(key.find('_') + 1)] = value;
    } else if (other_knobs.contains(key) || is_upper_case(key)) {
      knobs[key.starts_with("knob_") ? key.substr(key.find('_') + 1) : key] = value;
    }
  }
  for (const std::string& knob : other_knobs) {
    stored.erase(knob);
  }
  Record record = stored;
  record.id.knobs = std::move(knobs);
  record.problem.dimensions = std::move(dimensions);
  return record;
}

/// Schema 1 does not say how a time was taken, but its keys do. A record with `launches` was timed
/// behind a gate. Only a record with `compute_units` had a gate that holds on ROCm, and a time of
/// CLBlast without the allocation.
void infer_timing_method(Record& record) {
  Bench& bench = record.bench;
  const bool has_units = bench.compute_units.has_value();
  const bool has_gate =
      bench.platform.starts_with("AMD Accelerated") ? has_units : record.usage.launches.has_value();
  bench.lacks_gate =
      bench.device_type == "gpu" && !bench.emulated && !record.is_library() && !has_gate;
  bench.includes_set_up = record.is_library() && record.id.variant == "clblast" && !has_units;
}

}  // namespace

Record upgrade(Json stored) {
  if (field<int>(stored, "schema") == Record::schema) {
    return stored;
  }
  Record record = with_knobs_and_dimensions(stored);
  if (const std::optional<Times>& times = record.times) {
    infer_timing_method(record);
    // The earliest records state the rates, and not the work.
    Problem& problem = record.problem;
    problem.flops = problem.flops.value_or(times->gflops.value_or(0) * times->time_ms * 1e6);
    problem.bytes = problem.bytes.value_or(times->gbps.value_or(0) * times->time_ms * 1e6);
  }
  return record;
}

Final upgrade_final(const Json& stored) {
  Final final = stored;
  final.ranks_in_tiers = field<int>(stored, "schema") == 1;
  return final;
}

}  // namespace clsweep
