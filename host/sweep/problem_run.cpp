// SPDX-License-Identifier: BSD-3-Clause
#include "sweep/problem_run.hpp"

#include <algorithm>
#include <span>

#include "cases/cache_folder.hpp"
#include "model/parameters.hpp"
#include "runtime/layouts/features.hpp"
#include "runtime/simulation.hpp"
#include "support/outputs.hpp"
#include "sweep/measurement.hpp"

namespace clsweep {
namespace {

/// A device starts a queued kernel within a few microseconds, and the host takes tens to send one.
constexpr double longest_gate_gap_ms = 0.02;

/// Finds the contestant of a record, which an earlier command into `out` may have made. Refuses a
/// design that is missing or has changed since it ran.
Design finalist_for(const Record& record, const std::vector<Design>& designs, ElementType precision,
                    const fs::path& out) {
  const std::string& name = record.id.design;
  const auto own = std::ranges::find(designs, name, &Design::name);
  if (const std::optional<LibrarySetUp>& library = record.code.library) {
    return own != designs.end() ? *own : design_of(*library, record.id.operation, precision);
  }
  fs::path folder = out / "designs" / name;
  if (!fs::exists(folder)) {
    folder = designs.front().folder.parent_path() / name;  // A suite's devices share designs.
  }
  if (own == designs.end() && !fs::exists(folder / "design.json")) {
    refuse("the design {} is not here", name);
  }
  Design design = own != designs.end() ? *own : load_design(folder);
  if (record.code.own_files_hash() != design.files_hash) {
    refuse("the design {} has changed", name);
  }
  return design;
}

}  // namespace

ProblemRun::ProblemRun(const SweepParts& sweep, const StoredCase& stored, const fs::path& answers,
                       ProblemNames names)
    : sweep_(sweep),
      stored_(stored),
      names_(std::move(names)),
      workload_{stored.folder, sweep.settings.cache, answers},
      traffic_(traffic_of(stored.problem)) {
  for (const Design& design :
       names_.save_folder.empty() ? std::span<const Design>() : sweep.designs) {
    for (const auto& [name, expectation] : test_case().real.outputs) {
      require_replaceable(save_folder_for(design) / (name + ".npy"), saved_kind);
    }
  }
  const DeviceInfo& device = sweep.device.info();
  if (sweep.tally.results() != nullptr && sweep.settings.finalists > 0 && !device.is_fpga() &&
      !device.emulated) {
    finals_.emplace(workload_, names_.label, sweep.settings, sweep.device.worker());
  }
}

fs::path ProblemRun::save_folder_for(const Design& design) const {
  const fs::path& folder = names_.save_folder;
  return sweep_.designs.size() > 1 && !folder.empty() ? folder / design.name : folder;
}

void ProblemRun::run(const Design& design, const Build& build, Progress& progress) {
  const Record planned =
      planned_record(design, build, test_case(), names_.input, names_.recipe,
                     device_running(design, sweep_.device.info()), sweep_.settings);
  const ResultsFolder* results = sweep_.tally.results();
  SharedRecord record = results != nullptr && names_.save_folder.empty()
                            ? results->find(planned.history.key)
                            : nullptr;
  if (record && can_stand_for(*record, planned, sweep_.settings)) {
    if (record->is_ranked() && record->origin().empty()) {
      sweep_.device.find_ceilings(test_case().precision);
    }
    record = sweep_.tally.reuse(record, planned);
    progress.skip();
  } else {
    record = sweep_.tally.add(measured(planned, design, build), names_.label);
    if (finals_ && record->is_ranked() && sweep_.designs.size() > 1 && !design.library) {
      control_ = control_ ? control_ : record;
      finals_->observe(entry_for(design, build));
    }
    progress.advance(summary_of(*record, names_.label), !record->outcome.is_ok());
  }
  if (record->is_ranked() && record->times->time_ms > 0 && !design.library) {
    best_ms_ = best_ms_ > 0 ? std::min(best_ms_, record->times->time_ms) : record->times->time_ms;
  }
  ranked_ = record->is_ranked() ? record : ranked_;
}

/// Tries a short design on the calling thread too, and keeps the trial whose calls return sooner.
Reply<Trial> ProblemRun::trial_of(const Design& design, request::Measure asked) const {
  Worker& worker = sweep_.device.worker();
  Reply<Trial> threaded = worker.ask(asked);
  if (!threaded.outcome.is_ok() || !design.calling_thread || !worker.device().is_pocl() ||
      summarize(threaded.value.samples_ms).minimum > longest_on_calling_thread_ms) {
    return threaded;
  }
  const SampleSummary wall = summarize(threaded.value.wall_ms);
  if (!wall.interval) {  // Too few samples cannot show which way is faster.
    return threaded;
  }
  asked.entry.calling_thread = true;
  asked.stopping.best_ms *= static_cast<double>(worker.device().compute_units);
  Reply<Trial> alone = worker.ask(asked);
  const bool is_sooner =
      alone.outcome.is_ok() && summarize(alone.value.wall_ms).median < wall.median;
  return is_sooner || alone.outcome.is_failure() ? alone : threaded;
}

Record ProblemRun::measured(Record record, const Design& design, const Build& build) {
  record.outcome = outcome_on(test_case(), design, build);
  if (record.outcome.is_ok()) {
    sweep_.device.lock();
    if (!record.bench.emulated) {
      sweep_.device.find_ceilings(test_case().precision);
    }
    StoppingRule stopping = sweep_.settings.stopping;
    stopping.best_ms = design.library ? 0 : best_ms_;
    if (is_simulated(design, sweep_.device.info())) {
      stopping.samples = 1;  // A simulation's time means nothing.
    }
    const Reply<Trial> reply =
        trial_of(design, {workload_, entry_for(design, build), stopping, save_folder_for(design)});
    // A remark of the vendor's compiler stays unless the trial has a message of its own.
    record.outcome = {reply.outcome.status,
                      reply.outcome.message ? reply.outcome.message : record.outcome.message,
                      reply.outcome.error_ratio};
    if (reply.outcome.is_ok()) {
      add_trial(record, reply.value, test_case(), traffic_);
    } else if (reply.outcome.status == Status::crash ||
               reply.outcome.status == Status::build_error) {
      require_disk_space(sweep_.out);
    }
  }
  report_doubts(record, design, build);
  if (!features_) {
    features_ = features_of(test_case().dimensions, test_case().real.operands);
  }
  record.problem.features = features_->empty() ? Json() : *features_;
  record.history.measured_at = timestamp();
  record.light =
      record.bench.emulated ? Light() : sweep_.device.light_for(record, test_case().precision);
  return record;
}

/// Adds a likely cause to a failure, or warns of a doubtful buffer or timing in a success.
void ProblemRun::report_doubts(Record& record, const Design& design, const Build& build) {
  Outcome& outcome = record.outcome;
  const std::optional<std::string> doubt = doubtful_buffer(design, test_case(), build.parameters);
  if (doubt && outcome.is_failure() && outcome.status != Status::build_error) {
    outcome.message = fmt::format("{}; {}", outcome.cause(), *doubt);
  } else if (doubt && outcome.is_ok()) {
    sweep_.tally.warn_once(*doubt, *doubt);
  }
  if (const double gap_ms = record.usage.gate_gap_ms.value_or(0); gap_ms > longest_gate_gap_ms) {
    sweep_.tally.warn_once(
        "gate",
        fmt::format("the driver left the device idle for {:.0f} us before each sample of {}, so "
                    "times of several launches may include such gaps",
                    1000 * gap_ms, design.name));
  }
}

void ProblemRun::hold_final() {
  while (finals_ && ranked_ && !try_final()) {
  }
}

bool ProblemRun::withdraw_failed_control() {
  const std::optional<Outcome> fault = finals_->take_fault_of_control();
  if (fault) {
    sweep_.tally.withdraw(*control_, *fault);
  }
  return fault.has_value();
}

/// Returns false if a contestant failed, so that the final must be held again without it.
bool ProblemRun::try_final() {
  withdraw_failed_control();
  ResultsFolder& results = *sweep_.tally.results();
  Worker& worker = sweep_.device.worker();
  const Contest contest = results.rows().contest_of(*ranked_);
  if (contest.size() < 2 || results.final_of(contest)) {
    return true;
  }
  const Contest finalists = finals_->finalists_of(contest, sweep_.designs);
  std::vector<Design> designs;
  try {
    for (const Record* record : finalists) {
      designs.push_back(finalist_for(*record, sweep_.designs, test_case().precision, sweep_.out));
    }
  } catch (const Refusal& refusal) {
    note("{}: there is no final, since {}", names_.label, refusal.what());
    return true;
  }
  if (designs.empty()) {
    return true;
  }

  sweep_.device.release();  // Building takes a lock of its own.
  Settings as_built = sweep_.settings;
  as_built.redo = Redo::nothing;
  std::vector<Entry> entries;
  std::ranges::transform(designs, build_designs(designs, as_built, worker),
                         std::back_inserter(entries), entry_for);
  for (std::size_t at = 0; at < entries.size(); ++at) {
    entries[at].calling_thread = finalists[at]->usage.calling_thread;
  }
  sweep_.device.lock();
  const Reply<Final> final = finals_->hold(finalists, entries, is_ranked_by_host(contest));
  if (withdraw_failed_control()) {
    return false;
  }
  if (final.outcome.is_ok()) {
    results.add_final(contest, final.value);
  } else if (final.at_fault) {
    sweep_.tally.withdraw(*finalists.at(*final.at_fault), final.outcome);
    return false;
  } else {
    note("{}: the final failed, so the sweep's own times decide: {}", names_.label,
         final.outcome.cause());
  }
  return true;
}

}  // namespace clsweep
