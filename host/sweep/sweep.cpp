// SPDX-License-Identifier: BSD-3-Clause
#include "sweep/sweep.hpp"

#include <algorithm>
#include <deque>
#include <set>

#include "bench/trial.hpp"
#include "cases/cache_folder.hpp"
#include "model/identity.hpp"
#include "model/parameters.hpp"
#include "model/status.hpp"
#include "operations/operation.hpp"
#include "results/ranks.hpp"
#include "runtime/layouts/features.hpp"
#include "support/outputs.hpp"
#include "sweep/builds.hpp"
#include "sweep/ceilings.hpp"
#include "sweep/device_lock.hpp"
#include "sweep/finalists.hpp"
#include "sweep/finals.hpp"
#include "sweep/libraries.hpp"
#include "sweep/measurement.hpp"
#include "sweep/progress.hpp"
#include "sweep/specialization.hpp"

namespace clsweep {
namespace {

/// A device starts a queued kernel within a few microseconds, and the host takes tens to send one.
constexpr double longest_gate_gap_ms = 0.02;

std::string progress_line(const Json& record, const std::string& input) {
  return fmt::format("{} on {}: {}", field<std::string>(record, "design"), input,
                     is_ok(record) ? fmt::format("{:.4g} ms", field<double>(record, "time_ms")) +
                                         (record.contains("emulated") ? ", emulated" : "")
                                   : field<std::string>(record, "status") + ": " +
                                         field<std::string>(record, "message"));
}

class Sweep {
 public:
  Sweep(std::vector<Design> designs, const DeviceInfo& device, const SweepOptions& options,
        const Listeners& listeners)
      : designs_(std::move(designs)),
        device_(device),
        options_(options),
        settings_(options.settings),
        listeners_(listeners),
        inputs_(list_inputs(options.problem)),
        worker_(settings_.limits),
        measured_ceilings_(device_, worker_) {
    for (const Design& design : designs_) {
      precisions_.insert(design.precision);
      if (settings_.profile) {
        // It refuses now, and not after the builds.
        settings_.profile->ceilings(name_of(design.precision));
      }
    }
    std::ranges::copy(
        find_baselines(designs_.front().operation, precisions_, device, settings_, worker_),
        std::back_inserter(designs_));
    if (!options.out.empty()) {
      results_.emplace(options.out, Access::write, designs_);
      results_->write_csv();
      keep_recorded_name(results_->rows());
    }
  }

  ExitStatus run() {
    if (!device_.is_fpga() && !device_.emulated &&
        std::ranges::any_of(designs_, &Design::is_for_fpga)) {
      note(
          "warning: these are FPGA designs, and {} is no FPGA. Their times and ranks here say "
          "nothing of a board.",
          device_.name);
    }
    // Configuring an FPGA takes seconds, so there each design runs on all inputs in one go.
    for (const Input& input : inputs_) {
      for (const ElementType precision : precisions_) {
        open_problems(input, precision);
        if (!device_.is_fpga()) {
          run_problems();
        }
      }
    }
    run_problems();
    if (results_) {
      results_->write_csv();
    }
    if (reused_ > 0) {
      note("{} results were already on record; --retry-failed or --force measures again", reused_);
    }
    return exit_status_;
  }

 private:
  /// One case of one input, and what has been learnt on it so far.
  struct ProblemRun {
    const StoredCase& stored;
    std::string record_name;
    std::string typed_name;  ///< With its folders, if the command has two files of that name.
    std::string input;       ///< That with the sizes that vary, for messages.
    Json recipe;
    fs::path save_folder;
    std::optional<Finals> finals{};
    SharedRecord ranked{};  ///< Any one of its records that is in a contest.
    SharedRecord control{};
    double best_ms = 0;
    Avoidable avoidable = avoidable_in(stored.problem);
    std::optional<Json> features{};
  };

  /// Earlier releases took the driver's name for a device. A folder with such records goes on under
  /// that name, so that they are reused, and ranked with the new ones.
  void keep_recorded_name(const Rows& rows) {
    if (device_.name != device_.reported_name &&
        std::ranges::any_of(rows.records(), [&](const Json* record) {
          return field_or<std::string>(*record, "device", "") == device_.reported_name;
        })) {
      device_ = device_.as_reported();
    }
  }

  void open_problems(const Input& input, ElementType precision) {
    try {
      const FileLock cpu_lock = lock_for_cpu_work();
      entries_.push_back(prepare_cases(input, designs_.front().operation, precision));
    } catch (const Refusal& refusal) {
      if (refusals_.insert(refusal.what()).second) {
        note("error: {}", refusal.what());
      }
      if (const std::string label = label_of(input, input.name); refused_.insert(label).second) {
        listeners_.on_refusal(label);
      }
      exit_status_ = ExitStatus::refused;
      return;
    }
    const std::vector<StoredCase>& cases = entries_.back().cases;
    // A file keeps the name that it first had here, also when it is given by a link.
    std::string name = fs::path(input.name).filename();
    name = results_ ? results_->rows().name_of_file(input.true_path()).value_or(name) : name;
    const Json recipe = input.recipe(name, designs_.front().operation);
    for (std::size_t index = 0; index < cases.size(); ++index) {
      const std::string typed_name = name_of_case(input.name, index, cases.size());
      ProblemRun& run = runs_.emplace_back(
          ProblemRun{cases[index], name_of_case(name, index, cases.size()), typed_name,
                     label_of(input, typed_name), recipe, options_.save});
      if (cases.size() > 1 || inputs_.size() > 1) {
        std::string folder = run.input;
        std::replace(folder.begin(), folder.end(), '/', '_');
        run.save_folder /= folder;
      }
      require_room_to_save(run);
      if (results_ && settings_.finalists > 0 && !device_.is_fpga() && !device_.emulated) {
        run.finals.emplace(request_on(run), run.input, settings_, worker_);
      }
    }
  }

  fs::path save_folder_for(const Design& design, const ProblemRun& run) const {
    if (options_.save.empty()) {
      return {};
    }
    return designs_.size() > 1 ? run.save_folder / design.name : run.save_folder;
  }

  void require_room_to_save(const ProblemRun& run) const {
    for (const Design& design : options_.save.empty() ? std::span<const Design>() : designs_) {
      for (const auto& [name, expectation] : run.stored.problem.real.outputs) {
        require_replaceable(save_folder_for(design, run) / (name + ".npy"), saved_kind);
      }
    }
  }

  void run_problems() {
    // Building waits for the first sound input, so that a refusal comes at once.
    if (builds_.empty() && !runs_.empty()) {
      builds_ = build_designs(designs_, device_, settings_, worker_);
    }
    const std::size_t together = device_.is_fpga() ? runs_.size() : 1;
    for (std::size_t first = 0; first < runs_.size(); first += together) {
      run_together(std::span(runs_).subspan(first, together));
    }
    runs_.clear();
    entries_.clear();
  }

  void run_together(std::span<ProblemRun> runs) {
    std::vector<std::pair<std::size_t, ProblemRun*>> pairs;
    for (ProblemRun& run : runs) {
      for (const std::size_t design :
           designs_for(designs_, run.stored.problem, inputs_.size() > 1)) {
        pairs.emplace_back(design, &run);
      }
    }
    std::ranges::stable_sort(pairs, {}, [](const auto& pair) { return pair.first; });
    for (const ProblemRun& run : runs) {
      if (!run.stored.problem.summary.empty()) {
        note("{}: {}", run.input, run.stored.problem.summary);
      }
    }
    {
      Progress progress("run", pairs.size());
      for (const auto& [design, run] : pairs) {
        run_design(designs_[design], builds_[design], *run, progress);
      }
    }
    for (ProblemRun& run : runs) {
      while (!hold_final(run)) {
      }
    }
    device_lock_.reset();
    if (results_) {
      results_->decide_contests();
      std::vector<const Json*> records;
      std::ranges::transform(unranked_, std::back_inserter(records), &SharedRecord::get);
      results_->each_row(records, listeners_.on_row);
      unranked_.clear();
      results_->refresh_csv();
    }
  }

  void run_design(const Design& design, const Build& build, ProblemRun& run, Progress& progress) {
    const Measurement measurement{design,  run.stored.problem, run.record_name, run.recipe,
                                  device_, settings_,          build.synthesis};
    SharedRecord record = reuse(measurement, run);
    if (record) {
      progress.skip();
    } else {
      record = measure(measurement, build, run);
      progress.advance(progress_line(*record, run.input), !is_ok(*record));
    }
    take_account_of(record, run);
  }

  bool withdraw_failed_control(ProblemRun& run) {
    const std::optional<Json> fault =
        run.finals ? run.finals->take_fault_of_control() : std::nullopt;
    if (fault && results_) {
      withdraw(*run.control, *fault, *results_);
    }
    return fault.has_value();
  }

  /// False if a design failed, so that the final must be held again without it.
  bool hold_final(ProblemRun& run) {
    if (!results_ || !run.finals || !run.ranked) {
      return true;
    }
    withdraw_failed_control(run);
    const Contest contest = results_->rows().contest_of(*run.ranked);
    if (contest.size() < 2 || results_->has_final(contest)) {
      return true;
    }
    const std::vector<const Json*> records =
        records_for_final(run.finals->finalists_of(contest), contest, designs_, device_, worker_);
    std::vector<Design> finalists;
    for (const Json* record : records) {
      if (const std::optional<Design> finalist = finalist_for(
              *record, designs_, run.stored.problem.precision, options_.out, run.input)) {
        finalists.push_back(*finalist);
      }
    }
    if (records.empty() || finalists.size() < records.size()) {
      return true;
    }
    device_lock_.reset();  // Building takes a lock of its own.
    Settings as_built = settings_;
    as_built.redo = Redo::nothing;
    const std::vector<Build> builds = build_designs(finalists, device_, as_built, worker_);
    lock_device();
    Json final = run.finals->hold_final(finalists, builds);
    if (withdraw_failed_control(run)) {
      return false;
    }
    if (is_ok(final)) {
      for (const Json* record : records) {
        final["measurements"].push_back(measurement_of(*record));
      }
      results_->add_final(contest, final);
    } else if (final.contains("entry")) {
      withdraw(*records.at(final["entry"]), final, *results_);
      return false;
    } else {
      note("{}: the final failed, so the sweep's own times decide: {}", run.input,
           field<std::string>(final, "message"));
    }
    return true;
  }

  /// Replaces a record by one with the outcome that its final had.
  void withdraw(const Json& record, const Json& outcome, ResultsFolder& results) {
    const SharedRecord wrong = results.add(without_times(record, outcome));
    note("{}", progress_line(*wrong, results.rows().label_of(*wrong)));
    exit_status_ = std::max(exit_status_, ExitStatus::design_failed);
    listeners_.on_record(results.unranked_row(*wrong));
    std::ranges::replace_if(
        unranked_, [&](const SharedRecord& each) { return (*each)["key"] == (*wrong)["key"]; },
        wrong);
  }

  SharedRecord reuse(const Measurement& measurement, const ProblemRun& run) {
    if (!results_ || !options_.save.empty()) {
      return nullptr;
    }
    SharedRecord record = results_->find(measurement.key());
    record = record ? record : results_->find(measurement.earlier_key(run.typed_name));
    if (!record || !settings_.may_reuse(*record) || !measurement.repeats(*record)) {
      return nullptr;
    }
    ++reused_;
    record = results_->reuse(record, measurement.provenance());
    if (is_ranked(*record) && origin_of(*record).empty()) {
      find_ceilings(measurement.problem.precision);
    }
    return record;
  }

  SharedRecord measure(const Measurement& measurement, const Build& build, ProblemRun& run) {
    const ElementType precision = measurement.problem.precision;
    Json outcome = build.outcome;
    outcome.update(obstacle_to(measurement.design, measurement.problem, build.parameters)
                       .value_or(Json::object()));
    if (is_ok(outcome)) {
      lock_device();
      find_ceilings(precision);
      outcome.update(worker_.ask(request_for(measurement.design, build, run)));
      if (status_of(outcome) == Status::crash || status_of(outcome) == Status::build_error) {
        require_disk_space(options_.out);
      }
    }
    const auto doubt = doubtful_buffer(measurement.design, measurement.problem, build.parameters);
    if (doubt && is_failure(status_of(outcome)) && status_of(outcome) != Status::build_error) {
      outcome["message"] = fmt::format("{}; {}", field<std::string>(outcome, "message"), *doubt);
    } else if (doubt && is_ok(outcome) && doubts_.insert(*doubt).second) {
      note("warning: {}", *doubt);
    }
    if (const double gap_ms = field_or(outcome, "gate_gap_ms", 0.0);
        gap_ms > longest_gate_gap_ms && !std::exchange(has_told_of_gap_, true)) {
      note(
          "warning: the driver left the device idle for {:.0f} us before each sample of {}, so "
          "times of several launches may include such gaps",
          1000 * gap_ms, measurement.design.name);
    }
    leave_out(run.avoidable, outcome);
    if (!run.features) {
      run.features = features_of(measurement.problem.dimensions, measurement.problem.real.operands);
    }
    if (!run.features->empty()) {
      outcome["features"] = *run.features;
    }
    Json record = measurement.record(outcome);
    if (const std::optional<Ceilings> ceilings =
            ceilings_.contains(precision) ? ceilings_[precision] : std::nullopt) {
      judge(record, *ceilings);
    }
    if (beats_its_ceilings(record) && measured_ceilings_.measure_again()) {
      for (auto& [known, ceilings] : std::exchange(ceilings_, {})) {
        find_ceilings(known);
      }
      judge(record, ceilings_[precision].value_or(Ceilings()));
    }
    SharedRecord stored = results_ ? results_->add(std::move(record))
                                   : std::make_shared<const Json>(std::move(record));
    if (run.finals && is_ok(outcome) && designs_.size() > 1 && !measurement.design.library) {
      run.control = run.control ? run.control : stored;
      run.finals->observe(measurement.design, build);
    }
    return stored;
  }

  void lock_device() {
    if (!device_lock_) {
      device_lock_ = lock_for_timing(device_);
    }
  }

  /// They then judge all of the folder's rows on this device, those of earlier sweeps too.
  void find_ceilings(ElementType precision) {
    if (ceilings_.contains(precision) || device_.emulated) {
      return;
    }
    lock_device();
    std::optional<Ceilings>& ceilings = ceilings_[precision];
    ceilings = settings_.profile ? settings_.profile->ceilings(name_of(precision))
                                 : measured_ceilings_.of(precision);
    if (ceilings && results_) {
      results_->ceilings().set(device_, precision, *ceilings);
    }
  }

  Json request_on(const ProblemRun& run) const {
    return {{"device", device_}, {"case", run.stored.folder}, {"cache", settings_.cache}};
  }

  Json request_for(const Design& design, const Build& build, const ProblemRun& run) const {
    Json request = request_on(run);
    request.update(entry_for(design, build));
    request.update({{"task", "measure"},
                    {"samples", settings_.stopping.samples},
                    {"budget_s", settings_.stopping.budget_s},
                    {"best_ms", design.library ? 0 : run.best_ms},
                    {"save", save_folder_for(design, run)}});
    return request;
  }

  void take_account_of(const SharedRecord& stored, ProblemRun& run) {
    const Json& record = *stored;
    if (is_failure(status_of(record))) {
      exit_status_ = std::max(exit_status_, ExitStatus::design_failed);
    }
    const double time_ms = field_or(record, "time_ms", 0.0);
    if (time_ms > 0 && !is_library(record) && (run.best_ms == 0 || time_ms < run.best_ms)) {
      run.best_ms = time_ms;
    }
    if (is_ranked(record)) {
      run.ranked = stored;
    }
    if (results_) {
      listeners_.on_record(results_->unranked_row(record));
      unranked_.push_back(stored);
    } else {
      Json row = record;
      row.update({{"input", run.input}, {"kind", is_library(record) ? "library" : "design"}});
      listeners_.on_record(row);
      listeners_.on_row(row);
    }
  }

  std::vector<Design> designs_;
  std::set<ElementType> precisions_;
  DeviceInfo device_;
  const SweepOptions& options_;
  const Settings& settings_;
  const Listeners& listeners_;
  std::vector<Input> inputs_;
  Worker worker_;
  CachedCeilings measured_ceilings_;
  std::optional<ResultsFolder> results_;
  std::vector<Build> builds_;
  std::deque<CacheEntry> entries_;
  std::vector<ProblemRun> runs_;
  std::vector<SharedRecord> unranked_;
  std::optional<FileLock> device_lock_;
  std::map<ElementType, std::optional<Ceilings>> ceilings_;
  std::set<std::string> doubts_;
  std::set<std::string> refusals_;
  std::set<std::string> refused_;
  bool has_told_of_gap_ = false;
  std::size_t reused_ = 0;
  ExitStatus exit_status_ = ExitStatus::fine;
};

}  // namespace

ExitStatus sweep(const std::vector<Design>& designs, const DeviceInfo& device,
                 const SweepOptions& options, const Listeners& listeners) {
  return Sweep(designs, device, options, listeners).run();
}

}  // namespace clsweep
