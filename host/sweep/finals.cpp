// SPDX-License-Identifier: BSD-3-Clause
#include "sweep/finals.hpp"

#include <algorithm>
#include <set>

#include "sweep/libraries.hpp"

namespace clsweep {
namespace {

/// A busy machine can make the best design look this much slower during the sweep.
constexpr double still_in_reach = 1.6;
constexpr double reach_beyond_drift = 1.25;
/// Other work between two timings of the control can halve a design's speed unnoticed. So the
/// fastest few designs get more leeway.
constexpr std::size_t leaders = 8;
constexpr double reach_of_leaders = 3;
constexpr double budgets_per_final = 15;  // A final may take this many times --sample-time.
constexpr double least_control_gap_s = 2;
constexpr double control_gap_per_cost = 10;
constexpr int placements = 4;
constexpr double jitter_ms = 0.005;  // A launch varies this much even on a steady machine.
constexpr double alarming_drift_percent = 10;

}  // namespace

void Finals::observe(const Entry& entry) {
  const double gap_s = std::max(least_control_gap_s, control_gap_per_cost * control_cost_s_);
  if (!control_ || since_control_.seconds() > gap_s) {
    control_ = control_.value_or(entry);
    time_control();
  }
}

void Finals::time_control() {
  if (!control_ || control_has_failed_) {
    return;
  }
  const Stopwatch cost;
  const Reply<Rounds> reply =
      worker_.ask(request::TimeInRounds{workload_, {*control_}, settings_.stopping.budget_s / 3});
  if (reply.outcome.is_ok()) {
    control_ms_.push_back(summarize(reply.value.device_ms.front()).median);
  } else if (reply.at_fault) {
    control_has_failed_ = true;
    control_fault_ = reply.outcome;
  }
  control_cost_s_ = cost.seconds();
  since_control_ = {};
}

/// Times copies of one design, since the place of the buffers alone changes a time on a GPU.
double Finals::measure_tie_margin(const Entry& entry) {
  if (!worker_.device().is_gpu()) {
    return widest_tie_margin;
  }
  const Reply<Rounds> reply = worker_.ask(request::TimeInRounds{
      workload_, std::vector(placements, entry), settings_.stopping.budget_s});
  std::vector<double> medians;
  for (const std::vector<double>& times : reply.value.device_ms) {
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

Contest Finals::contenders_in(Contest contest) const {
  const auto time_of = [by_host = is_ranked_by_host(contest)](const Record* record) {
    const Times& times = *record->times;
    return by_host ? times.wall_ms.value_or(times.time_ms) : times.time_ms;
  };
  std::ranges::stable_sort(contest, {}, time_of);
  const double reach = std::max(still_in_reach, reach_beyond_drift * (1 + drift()));
  Contest libraries;
  Contest designs;
  std::set<std::string> names;
  for (const Record* record : contest) {
    Contest& kind = record->is_library() ? libraries : designs;
    const double limit = kind.size() < leaders ? std::max(reach, reach_of_leaders) : reach;
    const double at_best = time_of(record) - (record->times->time_ms - record->times->min_ms);
    const bool in_reach = kind.empty() || at_best <= limit * time_of(kind[0]);
    const bool qualifies =
        (kind.size() < settings_.finalists && in_reach) || record->code.incumbent;
    if (qualifies && names.insert(record->id.design).second) {
      kind.push_back(record);
    }
  }
  designs.insert(designs.begin(), libraries.begin(),
                 designs.empty() ? libraries.begin() : libraries.end());
  return designs;
}

Contest Finals::finalists_of(const Contest& contest, const std::vector<Design>& designs) const {
  Contest finalists = contenders_in(contest);
  for (const Record*& record : finalists) {
    const auto own = std::ranges::find_if(contest, [&](const Record* other) {
      return other->id.design == record->id.design && other->origin().empty() &&
             other->bench.device_index == worker_.device().index;
    });
    record = own != contest.end() ? *own : record;
  }
  std::erase_if(finalists, [&](const Record* record) {
    const auto own = std::ranges::find(designs, record->id.design, &Design::name);
    const std::optional<LibrarySetUp>& library =
        own != designs.end() ? own->library : record->code.library;
    if (library && !fs::exists(library->file)) {
      note("{} is not in the final, since its file has gone", record->id.design);
      return true;
    }
    return library && !runs_beside_designs(*library, worker_);
  });
  return finalists;
}

Reply<Final> Finals::hold(const Contest& finalists, const std::vector<Entry>& entries,
                          bool by_host) {
  time_control();
  note("{}: timing {} finalist{} again", input_, entries.size(), entries.size() > 1 ? "s" : "");
  const auto libraries =
      static_cast<std::size_t>(std::ranges::count_if(finalists, &Record::is_library));
  Final final;
  if (entries.size() > libraries + 1) {
    final.tie_margin = measure_tie_margin(entries[libraries]);
  }
  const auto [outcome, at_fault, rounds] = worker_.ask(
      request::TimeInRounds{workload_, entries, budgets_per_final * settings_.stopping.budget_s,
                            final.tie_margin, by_host});
  if (!outcome.is_ok()) {
    return {outcome, at_fault};
  }
  for (std::size_t index = 0; index < rounds.device_ms.size(); ++index) {
    const std::string& name = finalists[index]->id.design;
    final.measurements.push_back(finalists[index]->measurement());
    final.wall_ms[name] = rounds.wall_ms[index];
    if (index < libraries) {
      final.library_ms[name] = rounds.device_ms[index];
    } else {
      final.designs.push_back(name);
      final.turns_ms.push_back(rounds.device_ms[index]);
    }
  }
  if (rounds.device_ms.size() < entries.size()) {
    note("{}: only {} finalists fit the memory together", input_, rounds.device_ms.size());
  }
  if (control_ms_.size() > 1) {
    final.control_ms = control_ms_;
    final.drift_percent = 100 * drift();
  }
  if (final.drift_percent > alarming_drift_percent) {
    const auto [fastest, slowest] = std::ranges::minmax(control_ms_);
    note(
        "warning: the machine drifted during the sweep of {}: a design that was timed again and "
        "again took from {:.4g} to {:.4g} ms. The ranks and `ranked_ms` allow for that, but "
        "`time_ms` does not.",
        input_, fastest, slowest);
  }
  return {{}, {}, final};
}

}  // namespace clsweep
