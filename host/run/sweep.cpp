// SPDX-License-Identifier: BSD-3-Clause
#include "run/sweep.hpp"

#include <algorithm>
#include <set>

#include "run/builds.hpp"
#include "run/ceilings.hpp"
#include "run/progress.hpp"
#include "run/record.hpp"
#include "run/results_folder.hpp"
#include "run/turns.hpp"
#include "store/cache_folder.hpp"
#include "support/hash.hpp"

namespace clsweep {
namespace {

/// Why a specialized design cannot run on a case, if so.
std::optional<std::string> specialization_mismatch(const Design& design, const Case& problem) {
  for (const auto& [name, size] : design.specialized_dimensions) {
    if (!problem.dimensions.contains(name) || problem.dimensions.at(name) != size) {
      return fmt::format("the design is specialized on {} = {}", name, size);
    }
  }
  for (const auto& [name, hash] : design.specialized_operands) {
    const Arrays& operands = problem.real.operands;
    const std::string found = operands.contains(name) ? hash_of(operands.at(name).bytes()) : "none";
    if (found != hash) {
      return fmt::format("the design is specialized on another {}; this case's hash is {}", name,
                         found);
    }
  }
  return std::nullopt;
}

std::string progress_line(const Json& record) {
  const auto status = field<std::string>(record, "status");
  return fmt::format("{} on {}: {}", field<std::string>(record, "design"),
                     field<std::string>(record, "input"),
                     status == "ok" ? fmt::format("{:.4g} ms", field<double>(record, "time_ms"))
                                    : status + ": " + field<std::string>(record, "message"));
}

class Sweep {
 public:
  Sweep(const std::vector<Design>& designs, const DeviceInfo& device, const SweepOptions& options,
        const std::function<void(const Json&)>& on_record)
      : designs_(designs),
        device_(device),
        options_(options),
        settings_(options.settings),
        on_record_(on_record),
        inputs_(list_inputs(options.problem)),
        worker_(settings_.limits) {
    if (!options.out.empty()) {
      results_.emplace(options.out, designs);
    }
  }

  Verdict run() {
    std::set<ElementType> precisions;
    for (const Design& design : designs_) {
      precisions.insert(design.precision);
      if (settings_.profile) {
        settings_.profile->ceilings(
            name_of(design.precision));  // It refuses now, not after the builds.
      }
    }
    for (const Input& input : inputs_) {
      for (const ElementType precision : precisions) {
        run_input(input, precision);
      }
    }
    if (reused_ > 0) {
      note("{} results were already on record; --retry-failed or --force measures again", reused_);
    }
    return verdict_;
  }

 private:
  /// One case of one input, and what has been learnt on it so far.
  struct Round {
    const StoredCase& stored;
    std::string input;
    fs::path save_folder;
    double best_ms = 0;
    std::optional<FileLock> turn;
    std::optional<Ceilings> ceilings;
  };

  void run_input(const Input& input, ElementType precision) {
    CacheEntry entry;
    try {
      const FileLock turn = turn_to_load_the_cpu();
      entry =
          prepare_cases(input, designs_.front().operation, precision, options_.problem.operands);
    } catch (const Refusal& refusal) {
      if (refusals_.insert(refusal.what()).second) {
        note("error: {}", refusal.what());
      }
      verdict_ = Verdict::refused;
      return;
    }
    // Building waits for the first sound input, so that a refusal comes at once.
    if (builds_.empty()) {
      builds_ = build_designs(designs_, device_, settings_, worker_);
    }
    const bool several = entry.cases.size() > 1;
    for (std::size_t index = 0; index < entry.cases.size(); ++index) {
      Round round{entry.cases[index],
                  name_of_case(input, index, entry.cases.size()),
                  options_.save,
                  0,
                  {},
                  {}};
      if (several || inputs_.size() > 1) {
        std::string folder = round.input;
        std::replace(folder.begin(), folder.end(), '/', '_');
        round.save_folder /= folder;
      }
      run_round(round);
    }
  }

  void run_round(Round& round) {
    const Case& problem = round.stored.problem;
    if (!problem.summary.empty()) {
      note("{}: {}", round.input, problem.summary);
    }
    Progress progress("run",
                      std::count_if(designs_.begin(), designs_.end(), [&](const Design& design) {
                        return design.precision == problem.precision;
                      }));
    for (std::size_t index = 0; index < designs_.size(); ++index) {
      if (designs_[index].precision != problem.precision) {
        continue;
      }
      const Measurement measurement{designs_[index], problem, round.input, device_, settings_};
      std::optional<Json> record = reuse(measurement);
      if (record) {
        progress.skip();
      } else {
        record = measure(measurement, builds_[index], round);
        progress.advance(progress_line(*record), record->at("status") != "ok");
      }
      take_account_of(*record, round);
    }
    if (results_) {
      results_->write_csv();
    }
  }

  std::optional<Json> reuse(const Measurement& measurement) {
    std::optional<Json> record = results_ ? results_->find(measurement.key()) : std::nullopt;
    if (!record || !settings_.may_reuse(*record) || !options_.save.empty()) {
      return std::nullopt;
    }
    results_->show(*record);
    ++reused_;
    return record;
  }

  Json measure(const Measurement& measurement, const Build& build, Round& round) {
    Json outcome = build.outcome;
    if (const auto mismatch = specialization_mismatch(measurement.design, measurement.problem)) {
      outcome.update({{"status", "unsupported"}, {"message", *mismatch}});
    }
    if (outcome["status"] == "ok") {
      if (!round.turn) {
        round.turn = turn_to_time(device_);
        const ElementType precision = measurement.problem.precision;
        round.ceilings = settings_.profile ? settings_.profile->ceilings(name_of(precision))
                                           : ceilings_of(device_, precision, worker_);
      }
      outcome.update(worker_.ask(request_for(measurement.design, build, round)));
      if (outcome["status"] == "crash" || outcome["status"] == "build_error") {
        require_disk_space(options_.out);
      }
    }
    Json record = measurement.record(outcome, round.ceilings);
    if (results_) {
      results_->add(record);
    }
    return record;
  }

  Json request_for(const Design& design, const Build& build, const Round& round) const {
    const fs::path save = designs_.size() > 1 ? round.save_folder / design.name : round.save_folder;
    return {{"task", "measure"},
            {"device", device_},
            {"design", design.folder},
            {"design_hash", design.hash},
            {"binary", build.binary},
            {"case", round.stored.folder},
            {"samples", settings_.stopping.samples},
            {"budget_s", settings_.stopping.budget_s},
            {"best_ms", round.best_ms},
            {"cache", settings_.cache},
            {"save", options_.save.empty() ? fs::path() : save}};
  }

  void take_account_of(const Json& record, Round& round) {
    if (is_failure(field<std::string>(record, "status"))) {
      verdict_ = std::max(verdict_, Verdict::design_failed);
    }
    const double time_ms = field_or(record, "time_ms", 0.0);
    if (time_ms > 0 && (round.best_ms == 0 || time_ms < round.best_ms)) {
      round.best_ms = time_ms;
    }
    on_record_(record);
  }

  const std::vector<Design>& designs_;
  const DeviceInfo& device_;
  const SweepOptions& options_;
  const Settings& settings_;
  const std::function<void(const Json&)>& on_record_;
  std::vector<Input> inputs_;
  Worker worker_;
  std::optional<ResultsFolder> results_;
  std::vector<Build> builds_;
  std::set<std::string> refusals_;
  std::size_t reused_ = 0;
  Verdict verdict_ = Verdict::fine;
};

}  // namespace

Verdict sweep(const std::vector<Design>& designs, const DeviceInfo& device,
              const SweepOptions& options, const std::function<void(const Json&)>& on_record) {
  return Sweep(designs, device, options, on_record).run();
}

}  // namespace clsweep
