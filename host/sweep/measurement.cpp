// SPDX-License-Identifier: BSD-3-Clause
#include "sweep/measurement.hpp"

#include "model/statistics.hpp"
#include "runtime/form.hpp"
#include "support/hash.hpp"

namespace clsweep {
namespace {

/// Hashes all that decides the outcome. Stored keys depend on the order and number of the parts.
std::string key_of(const Record& record, const Settings& settings) {
  const StoppingRule& stopping = settings.stopping;
  Json parts =
      Json::array({record.id.design, record.code.design_hash, record.problem.input,
                   record.problem.case_hash, record.bench.fingerprint.value_or(""), settings.cache,
                   stopping.samples, stopping.samples > 0 ? 0 : stopping.budget_s, nullptr});
  if (const auto& synthesis =
          record.build.binary_hash ? record.build.binary_hash : record.build.synthesis) {
    parts.push_back(*synthesis);
  }
  return hash_of(to_text(parts));
}

Code code_of(const Design& design, const DeviceInfo& device) {
  Code code;
  code.target = design.target;
  code.build_options = build_options_for(design, device);
  code.kernel_hash = design.source_hash;
  code.design_hash = design.hash;
  code.library = design.library;
  code.incumbent = !design.incumbent.empty() && design.incumbent == design.variant;
  code.matrix_units = uses_matrix_units(design, device);
  if (!design.headers.empty()) {
    code.files_hash = design.files_hash;
    code.headers = design.headers;
  }
  if (const auto form = form_of(design, device); form && !unmet_requirement(design, device)) {
    code.form = name_of(*form);
  }
  return code;
}

Times times_of(const Trial& trial, const Case& test_case) {
  const SampleSummary summary = summarize(trial.samples_ms);
  Times times;
  times.samples_ms = trial.samples_ms;
  const SampleSummary wall = summarize(trial.wall_ms);
  times.wall_ms = wall.median;
  if (wall.interval) {
    times.wall_low_ms = wall.interval->low;
    times.wall_high_ms = wall.interval->high;
  }
  times.max_error = trial.max_error;
  times.time_ms = summary.median;
  times.min_ms = summary.minimum;
  times.samples = trial.samples_ms.size();
  if (summary.interval) {
    times.ci_low_ms = summary.interval->low;
    times.ci_high_ms = summary.interval->high;
  }
  if (summary.median <= 0) {
    return times;
  }
  times.gbps = test_case.bytes / summary.median / 1e6;
  if (test_case.flops) {
    times.gflops = *test_case.flops / summary.median / 1e6;
  }
  if (test_case.items) {
    times.items_per_s = *test_case.items / summary.median * 1e3;
    times.item_unit = test_case.unit;
  }
  return times;
}

std::uint64_t unavoidable_part(std::uint64_t bytes, const Usage& usage, const Traffic& traffic) {
  for (const auto& [operand, unread] : traffic.unread_bytes) {
    bytes -= usage.launch["buffers"].contains(operand) ? static_cast<std::uint64_t>(unread) : 0;
  }
  return traffic.least_bytes ? static_cast<std::uint64_t>(*traffic.least_bytes) : bytes;
}

}  // namespace

Record planned_record(const Design& design, const Build& build, const Case& test_case,
                      const std::string& input, const Recipe& recipe, const DeviceInfo& device,
                      const Settings& settings) {
  Record record;
  record.id = id_of(design);
  record.code = code_of(design, device);
  record.outcome = build.outcome;
  record.build = build.facts;
  record.area = build.area;
  record.problem.input = input;
  record.problem.dimensions = test_case.dimensions;
  record.problem.case_hash = test_case.hash;
  record.problem.recipe = recipe;
  if (!test_case.reference.empty()) {
    record.problem.reference = test_case.reference;
  }
  record.bench = {device.name,
                  device.driver,
                  settings.cache,
                  device.emulated,
                  machine_name(),
                  device.platform,
                  device.platform_version,
                  device.index,
                  device.type,
                  device.environment,
                  device.compute_units,
                  device.fingerprint(),
                  settings.limits.run_s,
                  settings.limits.build_s,
                  false,
                  false,
                  settings.label};
  record.history.version = CLSWEEP_VERSION;
  record.history.key = key_of(record, settings);
  return record;
}

bool can_stand_for(const Record& stored, const Record& planned, const Settings& settings) {
  const Bench& then = stored.bench;
  return stored.code.form == planned.code.form && !then.lacks_gate && !then.includes_set_up &&
         settings.may_reuse(stored.outcome, {then.build_timeout_s, then.timeout_s});
}

void add_trial(Record& record, const Trial& trial, const Case& test_case, const Traffic& traffic) {
  record.outcome.error_ratio = trial.error_ratio;
  record.times = times_of(trial, test_case);
  record.problem.flops = test_case.flops.value_or(0);
  record.problem.bytes = test_case.bytes;
  Usage& usage = record.usage = trial.usage;
  if (!record.is_library()) {
    usage.own_flops = *record.problem.flops * share_of_flops(record.id.operation, record.id.knobs);
    usage.scattered_reads = traffic.scattered_reads;
    usage.far_reads = traffic.far_reads;
    usage.moved_bytes = unavoidable_part(usage.moved_bytes.value_or(0), usage, traffic);
    usage.data_bytes = unavoidable_part(usage.data_bytes.value_or(0), usage, traffic);
  }
}

Record withdrawn(Record record, const Outcome& outcome) {
  record.outcome = {outcome.status, "when timed again: " + outcome.cause()};
  record.times.reset();
  record.light = {};
  record.history.reused_at.reset();
  record.history.measured_at = timestamp();
  return record;
}

}  // namespace clsweep
