// SPDX-License-Identifier: BSD-3-Clause
#include "run/sweep.hpp"

#include <algorithm>
#include <deque>
#include <set>

#include "results/identity.hpp"
#include "results/standings.hpp"
#include "run/builds.hpp"
#include "run/ceilings.hpp"
#include "run/progress.hpp"
#include "run/record.hpp"
#include "run/referee.hpp"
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

std::string progress_line(const Json& record, const std::string& input) {
  const auto status = field<std::string>(record, "status");
  return fmt::format("{} on {}: {}", field<std::string>(record, "design"), input,
                     status == "ok" ? fmt::format("{:.4g} ms", field<double>(record, "time_ms")) +
                                          (record.contains("emulated") ? ", emulated" : "")
                                    : status + ": " + field<std::string>(record, "message"));
}

class Sweep {
 public:
  Sweep(const std::vector<Design>& designs, const DeviceInfo& device, const SweepOptions& options,
        const Listeners& listeners)
      : designs_(designs),
        device_(device),
        options_(options),
        settings_(options.settings),
        listeners_(listeners),
        inputs_(list_inputs(options.problem)),
        worker_(settings_.limits) {
    if (!options.out.empty()) {
      results_.emplace(options.out, Access::write, designs);
      results_->write_csv();
      for (Input& input : inputs_) {
        const auto file = field<std::string>(input.recipe(), "file");
        input.name =
            results_->rows().name_of_file(designs.front().operation, file).value_or(input.name);
      }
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
    // Configuring an FPGA takes seconds, so there each design runs on all inputs in one go.
    for (const Input& input : inputs_) {
      for (const ElementType precision : precisions) {
        open_rounds(input, precision);
        if (!device_.is_fpga()) {
          run_rounds();
        }
      }
    }
    run_rounds();
    if (results_) {
      results_->write_csv();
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
    std::string name;
    std::string input;  ///< The name, with the sizes that vary.
    Json recipe;
    fs::path save_folder;
    std::optional<Referee> referee{};
    SharedRecord ranked{};  ///< Any one of its records that is in a contest.
    double best_ms = 0;
  };

  void open_rounds(const Input& input, ElementType precision) {
    try {
      const FileLock turn = turn_to_load_the_cpu();
      entries_.push_back(prepare_cases(input, designs_.front().operation, precision));
    } catch (const Refusal& refusal) {
      if (refusals_.insert(refusal.what()).second) {
        note("error: {}", refusal.what());
      }
      if (const std::string label = label_of(input, input.name); refused_.insert(label).second) {
        listeners_.on_refusal(label);
      }
      verdict_ = Verdict::refused;
      return;
    }
    const std::vector<StoredCase>& cases = entries_.back().cases;
    for (std::size_t index = 0; index < cases.size(); ++index) {
      const std::string name = name_of_case(input, index, cases.size());
      Round& round = rounds_.emplace_back(
          Round{cases[index], name, label_of(input, name), input.recipe(), options_.save});
      if (cases.size() > 1 || inputs_.size() > 1) {
        std::string folder = round.input;
        std::replace(folder.begin(), folder.end(), '/', '_');
        round.save_folder /= folder;
      }
      if (results_ && settings_.finalists > 0 && !device_.is_fpga() && !device_.emulated) {
        round.referee.emplace(request_on(round), round.input, settings_, worker_);
      }
    }
  }

  void run_rounds() {
    // Building waits for the first sound input, so that a refusal comes at once.
    if (builds_.empty() && !rounds_.empty()) {
      builds_ = build_designs(designs_, device_, settings_, worker_);
    }
    const std::size_t together = device_.is_fpga() ? rounds_.size() : 1;
    for (std::size_t first = 0; first < rounds_.size(); first += together) {
      run_together(std::span(rounds_).subspan(first, together));
    }
    rounds_.clear();
    entries_.clear();
  }

  void run_together(std::span<Round> rounds) {
    std::vector<std::pair<std::size_t, Round*>> pairs;
    for (std::size_t design = 0; design < designs_.size(); ++design) {
      for (Round& round : rounds) {
        if (designs_[design].precision == round.stored.problem.precision) {
          pairs.emplace_back(design, &round);
        }
      }
    }
    for (const Round& round : rounds) {
      if (!round.stored.problem.summary.empty()) {
        note("{}: {}", round.input, round.stored.problem.summary);
      }
    }
    {
      Progress progress("run", pairs.size());
      for (const auto& [design, round] : pairs) {
        run_design(designs_[design], builds_[design], *round, progress);
      }
    }
    for (Round& round : rounds) {
      hold_final(round);
    }
    turn_.reset();
    if (results_) {
      results_->decide_contests();
      std::vector<const Json*> records;
      std::ranges::transform(unranked_, std::back_inserter(records), &SharedRecord::get);
      results_->each_row(records, listeners_.on_row);
      unranked_.clear();
      results_->refresh_csv();
    }
  }

  void run_design(const Design& design, const Build& build, Round& round, Progress& progress) {
    const Measurement measurement{
        design,    round.stored.problem, round.name, round.recipe, device_,
        settings_, build.synthesis};
    SharedRecord record = reuse(measurement);
    if (record) {
      progress.skip();
    } else {
      record = measure(measurement, build, round);
      progress.advance(progress_line(*record, round.input), record->at("status") != "ok");
    }
    take_account_of(record, round);
  }

  /// The designs of earlier commands into the same folder take part too.
  void hold_final(Round& round) {
    if (!results_ || !round.referee || !round.ranked) {
      return;
    }
    const Contest contest = results_->rows().contest_of(*round.ranked);
    if (contest.size() < 2 || results_->has_final(contest)) {
      return;
    }
    std::vector<Design> finalists;
    for (const std::string& name : round.referee->finalists_of(contest)) {
      const auto own = std::ranges::find(designs_, name, &Design::name);
      const fs::path folder = results_->path() / "designs" / name;
      if (own == designs_.end() && !fs::exists(folder / "design.json")) {
        note("{}: there is no final, since the design {} is not here", round.input, name);
        return;
      }
      finalists.push_back(own != designs_.end() ? *own : load_design(folder));
    }
    turn_.reset();  // Building takes a turn of its own.
    Settings as_built = settings_;
    as_built.redo = Redo::nothing;
    const std::vector<Build> builds = build_designs(finalists, device_, as_built, worker_);
    turn_ = turn_to_time(device_);
    if (const std::optional<Json> final = round.referee->hold_final(finalists, builds)) {
      results_->add_final(contest, *final);
    }
  }

  SharedRecord reuse(const Measurement& measurement) {
    if (!results_ || !options_.save.empty()) {
      return nullptr;
    }
    SharedRecord record = results_->find(measurement.key());
    record = record ? record : results_->find(measurement.earlier_key());
    if (!record || !settings_.may_reuse(*record)) {
      return nullptr;
    }
    ++reused_;
    record = results_->reuse(record, measurement.provenance());
    if (is_ranked(*record) && origin_of(*record).empty()) {
      find_ceilings(measurement.problem.precision);
    }
    return record;
  }

  SharedRecord measure(const Measurement& measurement, const Build& build, Round& round) {
    const ElementType precision = measurement.problem.precision;
    Json outcome = build.outcome;
    if (const auto mismatch = specialization_mismatch(measurement.design, measurement.problem)) {
      outcome.update({{"status", "unsupported"}, {"message", *mismatch}});
    }
    if (outcome["status"] == "ok") {
      take_turn();
      find_ceilings(precision);
      outcome.update(worker_.ask(request_for(measurement.design, build, round)));
      if (outcome["status"] == "crash" || outcome["status"] == "build_error") {
        require_disk_space(options_.out);
      }
    }
    Json record = measurement.record(outcome);
    if (const std::optional<Ceilings> ceilings =
            ceilings_.contains(precision) ? ceilings_[precision] : std::nullopt) {
      judge(record, *ceilings);
    }
    SharedRecord stored = results_ ? results_->add(std::move(record))
                                   : std::make_shared<const Json>(std::move(record));
    if (round.referee && outcome["status"] == "ok" && designs_.size() > 1) {
      round.referee->observe(measurement.design, build);
    }
    return stored;
  }

  void take_turn() {
    if (!turn_) {
      turn_ = turn_to_time(device_);
    }
  }

  /// They then judge all of the folder's rows on this device, those of earlier sweeps too.
  void find_ceilings(ElementType precision) {
    if (ceilings_.contains(precision) || device_.emulated) {
      return;
    }
    take_turn();
    std::optional<Ceilings>& ceilings = ceilings_[precision];
    ceilings = settings_.profile ? settings_.profile->ceilings(name_of(precision))
                                 : ceilings_of(device_, precision, worker_);
    if (ceilings) {
      ceilings->cache_bytes = std::max(ceilings->cache_bytes, device_.cache_bytes);
    }
    if (ceilings && results_) {
      results_->ceilings().set(device_, precision, *ceilings);
    }
  }

  Json request_on(const Round& round) const {
    return {{"device", device_}, {"case", round.stored.folder}, {"cache", settings_.cache}};
  }

  Json request_for(const Design& design, const Build& build, const Round& round) const {
    const fs::path save = designs_.size() > 1 ? round.save_folder / design.name : round.save_folder;
    Json request = request_on(round);
    request.update(entry_for(design, build));
    request.update({{"task", "measure"},
                    {"samples", settings_.stopping.samples},
                    {"budget_s", settings_.stopping.budget_s},
                    {"best_ms", round.best_ms},
                    {"save", options_.save.empty() ? fs::path() : save}});
    return request;
  }

  void take_account_of(const SharedRecord& stored, Round& round) {
    const Json& record = *stored;
    if (is_failure(field<std::string>(record, "status"))) {
      verdict_ = std::max(verdict_, Verdict::design_failed);
    }
    const double time_ms = field_or(record, "time_ms", 0.0);
    if (time_ms > 0 && (round.best_ms == 0 || time_ms < round.best_ms)) {
      round.best_ms = time_ms;
    }
    if (is_ranked(record)) {
      round.ranked = stored;
    }
    if (results_) {
      listeners_.on_record(results_->unranked_row(record));
      unranked_.push_back(stored);
    } else {
      Json row = record;
      row["input"] = round.input;
      listeners_.on_record(row);
      listeners_.on_row(row);
    }
  }

  const std::vector<Design>& designs_;
  const DeviceInfo& device_;
  const SweepOptions& options_;
  const Settings& settings_;
  const Listeners& listeners_;
  std::vector<Input> inputs_;
  Worker worker_;
  std::optional<ResultsFolder> results_;
  std::vector<Build> builds_;
  std::deque<CacheEntry> entries_;
  std::vector<Round> rounds_;
  std::vector<SharedRecord> unranked_;
  std::optional<FileLock> turn_;
  std::map<ElementType, std::optional<Ceilings>> ceilings_;
  std::set<std::string> refusals_;
  std::set<std::string> refused_;
  std::size_t reused_ = 0;
  Verdict verdict_ = Verdict::fine;
};

}  // namespace

Verdict sweep(const std::vector<Design>& designs, const DeviceInfo& device,
              const SweepOptions& options, const Listeners& listeners) {
  return Sweep(designs, device, options, listeners).run();
}

}  // namespace clsweep
