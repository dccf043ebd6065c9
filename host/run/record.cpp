// SPDX-License-Identifier: BSD-3-Clause
#include "run/record.hpp"

#include <fmt/chrono.h>
#include <sys/utsname.h>

#include "design/form.hpp"
#include "measure/statistics.hpp"
#include "support/hash.hpp"
#include "support/memory.hpp"

namespace clsweep {
namespace {

/// ISO 8601 in UTC, which sorts as text.
std::string now() {
  using std::chrono::system_clock;
  const system_clock::time_point time = system_clock::now();
  const auto micros =
      std::chrono::duration_cast<std::chrono::microseconds>(time.time_since_epoch());
  return fmt::format("{:%FT%T}.{:06}Z", fmt::gmtime(system_clock::to_time_t(time)),
                     micros.count() % 1'000'000);
}

std::string why_beyond_light(const Measurement& measurement, const Ceilings& ceilings,
                             const Json& record) {
  if (record["bound"] == "compute") {
    return "the design needs fewer flops than the plain algorithm, or the device ran faster than "
           "its ceiling";
  }
  const std::uint64_t cache = std::max(measurement.device.cache_bytes, ceilings.cache_bytes);
  if (measurement.settings.cache == "warm" &&
      measurement.problem.bytes <= 2 * static_cast<double>(cache)) {
    return fmt::format("much of the data ({}) stays in the device's cache ({})",
                       format_bytes(static_cast<std::uint64_t>(measurement.problem.bytes)),
                       format_bytes(cache));
  }
  if (field_or(record, "layout_bytes", measurement.problem.bytes) < measurement.problem.bytes) {
    return "the layout moves fewer bytes than the plain format";
  }
  return "the design beats the probe that measured the ceiling, or part of the data stays in cache";
}

Json timing_fields(const std::vector<double>& samples_ms, const Case& problem) {
  const SampleSummary summary = summarize(samples_ms);
  Json fields = {
      {"time_ms", summary.median}, {"min_ms", summary.minimum}, {"samples", samples_ms.size()}};
  if (summary.interval) {
    fields.update({{"ci_low_ms", summary.interval->low}, {"ci_high_ms", summary.interval->high}});
  }
  if (summary.median > 0) {
    fields.update({{"gflops", problem.flops / summary.median / 1e6},
                   {"gbps", problem.bytes / summary.median / 1e6}});
  }
  return fields;
}

void add_speed_of_light(Json& record, const Measurement& measurement, Ceilings ceilings) {
  if (uses_matrix_units(measurement.design, measurement.device)) {
    if (ceilings.matrix_gflops == 0) {
      record["sol_note"] = "the profile has no matrix_flops_per_cycle for this precision";
      return;
    }
    ceilings.peak_gflops = ceilings.matrix_gflops;
  }
  const SpeedOfLight light =
      speed_of_light(measurement.problem.flops, measurement.problem.bytes, ceilings);
  record.update(light_fields(light, ceilings));
  if (const auto time_ms = field<double>(record, "time_ms"); time_ms > 0) {
    record["sol_percent"] = 100 * light.time_ms() / time_ms;
    if (time_ms < light.time_ms()) {
      record["sol_note"] = why_beyond_light(measurement, ceilings, record);
    }
  }
}

}  // namespace

std::string machine_name() {
  utsname system{};
  return ::uname(&system) == 0 ? system.nodename : "";
}

std::string Measurement::key() const {
  const StoppingRule& stopping = settings.stopping;
  Json profile;
  if (settings.profile) {
    profile = Json::array(
        {settings.profile->name, settings.profile->peak_gbps, settings.profile->peak_gflops});
    if (!settings.profile->matrix_gflops.empty()) {
      profile.push_back(settings.profile->matrix_gflops);
    }
  }
  Json parts = Json::array({design.name, design.hash, input, problem.hash, device.fingerprint(),
                            settings.cache, stopping.samples,
                            stopping.samples > 0 ? 0 : stopping.budget_s, profile});
  if (!synthesis.empty()) {
    parts.push_back(synthesis);
  }
  return hash_of(to_text(parts));
}

Json design_fields(const Design& design) {
  Json fields = {{"design", design.name},
                 {"operation", design.operation},
                 {"variant", design.variant},
                 {"precision", name_of(design.precision)}};
  fields.update(Json(design.knobs));
  return fields;
}

Json Measurement::record(const Json& outcome, const std::optional<Ceilings>& ceilings) const {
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
  record.update(outcome);
  if (const auto form = form_of(design, device); form && !unmet_requirement(design, device)) {
    record["form"] = name_of(*form);
  }
  if (outcome["status"] == "ok") {
    record.update(timing_fields(field<std::vector<double>>(outcome, "samples_ms"), problem));
    if (ceilings) {
      add_speed_of_light(record, *this, *ceilings);
    }
  }
  record.update(settings.limit_fields());
  record.update({{"target", design.target},
                 {"machine", machine_name()},
                 {"platform", device.platform},
                 {"platform_version", device.platform_version},
                 {"device_index", device.index},
                 {"environment", device.environment},
                 {"build_options", build_options_for(design, device)},
                 {"version", CLSWEEP_VERSION},
                 {"kernel_hash", design.source_hash},
                 {"design_hash", design.hash},
                 {"case_hash", problem.hash},
                 {"key", key()},
                 {"measured_at", now()}});
  return record;
}

Json light_fields(const SpeedOfLight& light, const Ceilings& ceilings) {
  Json fields = {{"sol_ms", light.time_ms()},
                 {"bound", light.bound()},
                 {"peak_gflops", ceilings.peak_gflops},
                 {"peak_gbps", ceilings.peak_gbps},
                 {"ceiling", ceilings.origin()}};
  if (!ceilings.profile.empty()) {
    fields["profile"] = ceilings.profile;
  }
  return fields;
}

std::string column_of(std::string_view dimension) {
  const bool plain = dimension == "rows" || dimension == "cols" || dimension == "nnz";
  return fmt::format("{}{}", plain ? "" : "size_", dimension);
}

}  // namespace clsweep
