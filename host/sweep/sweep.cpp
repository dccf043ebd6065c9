// SPDX-License-Identifier: BSD-3-Clause
#include "sweep/sweep.hpp"

#include <algorithm>
#include <deque>
#include <set>
#include <span>

#include "model/properties.hpp"
#include "sweep/answers.hpp"
#include "sweep/device_lock.hpp"
#include "sweep/libraries.hpp"
#include "sweep/problem_run.hpp"

namespace clsweep {
namespace {

/// Gives the positions of the designs that get a row on a case. If the case is `one_of_several`, a
/// design that is specialized on another case gives way to its sibling for this case.
std::vector<std::size_t> designs_for(const std::vector<Design>& designs, const Case& test_case,
                                     bool one_of_several) {
  std::vector<std::size_t> chosen;
  std::set<std::size_t> mismatched;
  std::set<std::pair<std::string, Json>> served;
  for (std::size_t index = 0; index < designs.size(); ++index) {
    const Design& design = designs[index];
    // A library's set-up that is named after a property takes only the cases with that property.
    const std::string_view set_up = design.library ? std::string_view(design.library->set_up) : "";
    if (design.precision != test_case.precision ||
        (std::ranges::count(property::all, set_up) > 0 && !test_case.properties.contains(set_up))) {
      continue;
    }
    chosen.push_back(index);
    if (specialization_mismatch(design, test_case.dimensions, test_case.real.operands)) {
      mismatched.insert(index);
    } else if (one_of_several && !design.variant.empty()) {
      served.emplace(design.variant, design.knobs);
    }
  }
  std::erase_if(chosen, [&](std::size_t index) {
    return mismatched.contains(index) &&
           served.contains({designs[index].variant, designs[index].knobs});
  });
  return chosen;
}

/// Decides the order of a sweep's work: which cases are open, and when the designs are built.
class Agenda {
 public:
  Agenda(SweepParts sweep, fs::path save, bool has_several_inputs)
      : sweep_(std::move(sweep)), save_(std::move(save)), has_several_inputs_(has_several_inputs) {}

  void open_problems(const Input& input, ElementType precision) {
    const std::string& operation = sweep_.designs.front().operation;
    fs::path answers;
    try {
      {
        const FileLock cpu_lock = lock_for_cpu_work();
        entries_.push_back(prepare_cases(input, operation, precision));
      }
      // Only a script's case has a reference design, and such an input has one case.
      answers = answers_to(entries_.back().cases.front(), sweep_.settings, sweep_.device.worker());
    } catch (const Refusal& refusal) {
      sweep_.tally.refuse_input(label_of(input), refusal.what());
      return;
    }
    // A file keeps the name that it first had here, also when it is given by a link.
    std::string name = fs::path(input.name).filename();
    if (const ResultsFolder* results = sweep_.tally.results()) {
      name = results->rows().name_of_file(input.true_path()).value_or(name);
    }
    const std::vector<StoredCase>& cases = entries_.back().cases;
    for (std::size_t index = 0; index < cases.size(); ++index) {
      ProblemNames names{name_of_case(name, index, cases.size()),
                         label_of(input, index, cases.size()), input.recipe(name, operation),
                         save_};
      if (!save_.empty() && (cases.size() > 1 || has_several_inputs_)) {
        std::string folder = names.label;
        std::ranges::replace(folder, '/', '_');
        names.save_folder /= folder;
      }
      runs_.emplace_back(sweep_, cases[index], answers, std::move(names));
    }
  }

  /// Runs the open problems one after the other, or if `together`, each design on all problems.
  void run_problems(bool together) {
    // Building waits for the first sound input, so that a refusal comes at once.
    if (builds_.empty() && !runs_.empty()) {
      builds_ = build_designs(sweep_.designs, sweep_.settings, sweep_.device.worker());
    }
    const std::size_t count = together ? runs_.size() : 1;
    for (std::size_t first = 0; first < runs_.size(); first += count) {
      run_designs(std::span(runs_).subspan(first, count));
      std::ranges::for_each(std::span(runs_).subspan(first, count), &ProblemRun::hold_final);
      sweep_.device.release();
      sweep_.tally.announce_ranks();
    }
    runs_.clear();
    entries_.clear();
  }

 private:
  void run_designs(std::span<ProblemRun> runs) {
    std::multimap<std::size_t, ProblemRun*> by_design;
    for (ProblemRun& run : runs) {
      for (const std::size_t design :
           designs_for(sweep_.designs, run.test_case(), has_several_inputs_)) {
        by_design.emplace(design, &run);
      }
      if (!run.test_case().summary.empty()) {
        note("{}: {}", run.label(), run.test_case().summary);
      }
    }
    Progress progress("run", by_design.size());
    for (const auto& [design, run] : by_design) {
      run->run(sweep_.designs[design], builds_[design], progress);
    }
  }

  SweepParts sweep_;
  fs::path save_;
  bool has_several_inputs_;
  std::vector<Build> builds_;
  std::deque<CacheEntry> entries_;
  std::vector<ProblemRun> runs_;
};

}  // namespace

ExitStatus sweep(std::vector<Design> designs, Worker& worker, const SweepOptions& options,
                 const Listeners& listeners) {
  const Settings& settings = options.settings;
  const DeviceInfo& info = worker.device();
  const std::vector<Input> inputs = list_inputs(options.problem);
  std::set<ElementType> precisions;
  for (const Design& design : designs) {
    precisions.insert(design.precision);
    if (settings.profile) {
      // A profile that lacks the precision is refused here, before the builds.
      settings.profile->ceilings(name_of(design.precision));
    }
  }
  std::ranges::copy(find_baselines(designs.front().operation, precisions, settings, worker),
                    std::back_inserter(designs));
  Tally tally(options.out, designs, listeners);
  DeviceUse device(worker, settings,
                   tally.results() != nullptr ? &tally.results()->ceilings() : nullptr);
  const auto is_timed_off_target = [](const Design& each) {
    return each.is_for_fpga() && !each.is_hls();
  };
  if (!info.is_fpga() && !info.emulated && std::ranges::any_of(designs, is_timed_off_target)) {
    note(
        "warning: these are FPGA designs, and {} is no FPGA. Their times and ranks here say "
        "nothing of a board.",
        info.name);
  }

  Agenda agenda({designs, settings, device, tally, options.out}, options.save, inputs.size() > 1);
  for (const Input& input : inputs) {
    for (const ElementType precision : precisions) {
      agenda.open_problems(input, precision);
      if (!info.is_fpga()) {
        agenda.run_problems(false);
      }
    }
  }
  agenda.run_problems(true);  // Configuring an FPGA takes seconds, so its problems have waited.
  return tally.finish();
}

}  // namespace clsweep
