// SPDX-License-Identifier: BSD-3-Clause
#include "sweep/measurement.hpp"

#include <cmath>

#include "model/identity.hpp"
#include "model/statistics.hpp"
#include "model/status.hpp"
#include "results/csv.hpp"
#include "results/light.hpp"
#include "runtime/form.hpp"
#include "support/hash.hpp"

namespace clsweep {
namespace {

Json timing_fields(const std::vector<double>& samples_ms, const Case& problem) {
  const SampleSummary summary = summarize(samples_ms);
  Json fields = {
      {"time_ms", summary.median}, {"min_ms", summary.minimum}, {"samples", samples_ms.size()}};
  if (summary.interval) {
    fields.update({{"ci_low_ms", summary.interval->low}, {"ci_high_ms", summary.interval->high}});
  }
  if (summary.median <= 0) {
    return fields;
  }
  if (problem.flops) {
    fields["gflops"] = *problem.flops / summary.median / 1e6;
  }
  fields["gbps"] = problem.bytes / summary.median / 1e6;
  if (problem.items) {
    fields.update(
        {{"items_per_s", *problem.items / summary.median * 1e3}, {"item_unit", problem.unit}});
  }
  return fields;
}

}  // namespace

std::string Measurement::earlier_key(const std::string& typed_name) const {
  const std::optional<Profile>& profile = settings.profile;
  return key_with(
      typed_name,
      profile ? Json::array({profile->name, profile->peak_gbps, profile->peak_gflops}) : Json());
}

std::string Measurement::key_with(const std::string& name, const Json& profile) const {
  const StoppingRule& stopping = settings.stopping;
  Json parts = Json::array({design.name, design.hash, name, problem.hash, device.fingerprint(),
                            settings.cache, stopping.samples,
                            stopping.samples > 0 ? 0 : stopping.budget_s, profile});
  if (!synthesis.empty()) {
    parts.push_back(synthesis);
  }
  return hash_of(to_text(parts));
}

bool Measurement::repeats(const Json& record) const {
  const std::optional<Form> form = form_of(design, device);
  const bool has_other_form = form && record.contains("form") && record["form"] != name_of(*form);
  // CLBlast's records have had compute units since its allocation has been left out of its time.
  const bool timed_allocation =
      design.library && design.library->name == "clblast" && !record.contains("compute_units");
  return !has_other_form && !timed_allocation && !lacks_gate(record);
}

Json Measurement::record(const Json& outcome) const {
  Json record = {{"schema", schema}};
  record.update(design_fields(design));
  record["input"] = input;
  for (const auto& [dimension, size] : problem.dimensions) {
    record[column_of(dimension)] = size;
  }
  record.update({{"device", device.name}, {"driver", device.driver}, {"cache", settings.cache}});
  if (device.emulated) {
    record["emulated"] = true;
  }
  if (!problem.reference.empty()) {
    record["reference"] = problem.reference;
  }
  record.update(outcome);
  if (const auto form = form_of(design, device); form && !unmet_requirement(design, device)) {
    record["form"] = name_of(*form);
  }
  if (is_ok(outcome)) {
    record.update(timing_fields(field<std::vector<double>>(outcome, "samples_ms"), problem));
    const double flops = problem.flops.value_or(0);
    record.update({{"flops", flops}, {"bytes", problem.bytes}});
    if (!design.library) {
      record["own_flops"] = flops * share_of_flops(design.operation, design.knobs);
    }
  }
  if (design.library) {
    record["library"] = *design.library;
  }
  if (uses_matrix_units(design, device)) {
    record["matrix_units"] = true;
  }
  record.update(provenance());
  record.update(settings.limit_fields());
  record.update({{"target", design.target},
                 {"machine", machine_name()},
                 {"platform", device.platform},
                 {"platform_version", device.platform_version},
                 {"device_index", device.index},
                 {"device_type", device.type},
                 {"environment", device.environment},
                 {"compute_units", device.compute_units},
                 {"build_options", build_options_for(design, device)},
                 {"version", CLSWEEP_VERSION},
                 {"kernel_hash", design.source_hash},
                 {"design_hash", design.hash},
                 {"case_hash", problem.hash},
                 {"key", key()},
                 {"measured_at", timestamp()}});
  if (!design.headers.files.empty()) {
    record.update({{"files_hash", design.files_hash}, {"headers", design.headers.files}});
  }
  return record;
}

void leave_out(const Avoidable& avoidable, Json& outcome) {
  if (!outcome.contains("moved_bytes")) {
    return;
  }
  for (const char* key : {"moved_bytes", "data_bytes"}) {
    auto bytes = field<double>(outcome, key);
    for (const auto& [operand, unread] : avoidable.unread_bytes) {
      bytes -= outcome["launch"]["buffers"].contains(operand) ? std::floor(unread) : 0;
    }
    outcome[key] = static_cast<std::uint64_t>(avoidable.least_bytes.value_or(bytes));
  }
}

Json without_times(Json record, const Json& outcome) {
  for (const char* key :
       {"samples_ms", "wall_ms", "time_ms", "min_ms", "samples", "ci_low_ms", "ci_high_ms",
        "gflops", "gbps", "items_per_s", "item_unit", "error_ratio", "max_error", "reused_at"}) {
    record.erase(key);
  }
  forget_judgements(record);
  record.update({{"status", outcome["status"]},
                 {"message", "when timed again: " + field<std::string>(outcome, "message")},
                 {"measured_at", timestamp()}});
  return record;
}

}  // namespace clsweep
