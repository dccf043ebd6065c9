// SPDX-License-Identifier: BSD-3-Clause
#include "sweep/finals.hpp"

#include <algorithm>
#include <set>

#include "model/identity.hpp"
#include "model/status.hpp"
#include "model/ties.hpp"

namespace clsweep {
namespace {

/// A busy machine can make the best design look this much slower during the sweep.
constexpr double still_in_reach = 1.6;
constexpr double reach_beyond_drift = 1.25;
/// Other work between two timings of the control can halve a design's speed unnoticed. So the
/// fastest few get more leeway.
constexpr std::size_t leaders = 8;
constexpr double reach_of_leaders = 3;
constexpr double budgets_per_final = 15;  // In units of --sample-time.
constexpr double least_control_gap_s = 2;
constexpr double control_gap_per_cost = 10;
constexpr int placements = 4;
constexpr double jitter_ms = 0.005;  // Of a launch, on a machine that is perfectly steady.
constexpr double alarming_drift_percent = 10;

}  // namespace

Json entry_for(const Design& design, const Build& build) {
  if (design.library) {
    return {{"library", *design.library}, {"without_opencl", design.library->runs_alone}};
  }
  return {{"design", design.folder}, {"design_hash", design.hash}, {"binary", build.binary}};
}

Finals::Finals(Json request, std::string input, const Settings& settings, Worker& worker)
    : request_(std::move(request)),
      input_(std::move(input)),
      settings_(settings),
      worker_(worker) {}

Json Finals::time_in_rounds(const Json& entries, double budget_s, double tie_margin) {
  Json request = request_;
  request.update({{"task", "rounds"},
                  {"entries", entries},
                  {"budget_s", budget_s},
                  {"tie_margin", tie_margin}});
  return worker_.ask(request);
}

void Finals::observe(const Design& design, const Build& build) {
  if (control_.is_null()) {
    control_ = entry_for(design, build);
    time_control();
  } else if (since_control_.seconds() >
             std::max(least_control_gap_s, control_gap_per_cost * control_cost_s_)) {
    time_control();
  }
}

void Finals::time_control() {
  if (control_has_failed_) {
    return;
  }
  const Stopwatch cost;
  const Json reply =
      time_in_rounds(Json::array({control_}), settings_.stopping.budget_s / 3, widest_tie_margin);
  if (is_ok(reply)) {
    control_ms_.push_back(summarize(field<RoundTimes>(reply, "turns_ms").front()).median);
  } else if (reply.contains("entry")) {
    control_has_failed_ = true;
    control_fault_ = reply;
  }
  control_cost_s_ = cost.seconds();
  since_control_ = {};
}

/// One design is timed beside itself, each entry with buffers of its own.
double Finals::measure_tie_margin(const Json& entry) {
  if (!field<DeviceInfo>(request_, "device").is_gpu()) {
    return widest_tie_margin;
  }
  const Json reply = time_in_rounds(std::vector<Json>(placements, entry),
                                    settings_.stopping.budget_s, widest_tie_margin);
  std::vector<double> medians;
  for (const std::vector<double>& times : field_or(reply, "turns_ms", RoundTimes())) {
    medians.push_back(summarize(times).median);
  }
  return tie_margin_from(medians);
}

double Finals::drift() const {
  if (control_ms_.empty() || std::ranges::min(control_ms_) <= 0) {
    return 0;
  }
  const auto [fastest, slowest] = std::ranges::minmax(control_ms_);
  return std::max(slowest - fastest - jitter_ms, 0.0) / fastest;
}

std::vector<const Json*> Finals::finalists_of(std::vector<const Json*> contest) const {
  const auto time_of = [](const Json* record) { return field<double>(*record, "time_ms"); };
  std::ranges::stable_sort(contest, {}, time_of);
  const double reach = std::max(still_in_reach, reach_beyond_drift * (1 + drift()));
  std::vector<const Json*> libraries;
  std::vector<const Json*> designs;
  std::set<std::string> names;
  for (const Json* record : contest) {
    std::vector<const Json*>& kind = is_library(*record) ? libraries : designs;
    const double limit = kind.size() < leaders ? std::max(reach, reach_of_leaders) : reach;
    const bool in_reach =
        kind.empty() || field<double>(*record, "min_ms") <= limit * time_of(kind[0]);
    if (kind.size() < settings_.finalists && in_reach &&
        names.insert(field<std::string>(*record, "design")).second) {
      kind.push_back(record);
    }
  }
  designs.insert(designs.begin(), libraries.begin(),
                 designs.empty() ? libraries.begin() : libraries.end());
  return designs;
}

Json Finals::hold_final(const std::vector<Design>& designs, const std::vector<Build>& builds) {
  if (!control_.is_null()) {
    time_control();
  }
  Json entries = Json::array();
  for (std::size_t index = 0; index < designs.size(); ++index) {
    entries.push_back(entry_for(designs[index], builds[index]));
  }
  note("{}: timing {} finalist{} again", input_, designs.size(), designs.size() > 1 ? "s" : "");
  const auto libraries = static_cast<std::size_t>(std::ranges::count_if(
      designs, [](const Design& design) { return design.library.has_value(); }));
  const double tie_margin =
      entries.size() > libraries + 1 ? measure_tie_margin(entries[libraries]) : widest_tie_margin;
  Json reply = time_in_rounds(entries, budgets_per_final * settings_.stopping.budget_s, tie_margin);
  if (!is_ok(reply)) {
    return reply;
  }

  Json final = {{"status", Status::ok}, {"tie_margin", tie_margin}};
  const std::size_t timed = reply["turns_ms"].size();
  for (std::size_t index = 0; index < timed; ++index) {
    const std::string& name = designs[index].name;
    final["wall_ms"][name] = reply["wall_ms"][index];
    if (index < libraries) {
      final["library_ms"][name] = reply["turns_ms"][index];
    } else {
      final["designs"].push_back(name);
      final["turns_ms"].push_back(reply["turns_ms"][index]);
    }
  }
  if (timed < designs.size()) {
    note("{}: only {} finalists fit the memory together", input_, timed);
  }
  if (control_ms_.size() > 1) {
    const auto [fastest, slowest] = std::ranges::minmax(control_ms_);
    const double drift_percent = 100 * drift();
    final.update({{"control_ms", control_ms_}, {"drift_percent", drift_percent}});
    if (drift_percent > alarming_drift_percent) {
      note(
          "warning: the machine drifted by {:.0f}% during the sweep of {}: one design took from "
          "{:.4g} to {:.4g} ms. Trust `rank` and `tied` over small differences in `time_ms`.",
          drift_percent, input_, fastest, slowest);
    }
  }
  return final;
}

}  // namespace clsweep
