// SPDX-License-Identifier: BSD-3-Clause
#include "sweep/retime.hpp"

#include <cmath>

#include "model/ties.hpp"
#include "sweep/answers.hpp"
#include "sweep/builds.hpp"
#include "sweep/device_lock.hpp"
#include "sweep/progress.hpp"

namespace clsweep {
namespace {

constexpr std::size_t fewest_processes = 6;
constexpr std::size_t most_processes = 24;
constexpr double precise_enough = 0.012;  // The standard error of the ratio.

/// Only the precision of the ratio ends the timing. Looking at its direction would bias the result.
bool is_finished(const Retimed& result) {
  const std::vector<double>& before = result.before_ms;
  if (!result.outcome.is_ok() || before.size() < fewest_processes) {
    return !result.outcome.is_ok();
  }
  const auto count = static_cast<double>(before.size());
  double sum = 0;
  double squares = 0;
  for (std::size_t index = 0; index < before.size(); ++index) {
    const double change = before[index] > 0 ? std::log(result.after_ms[index] / before[index]) : 0;
    sum += change;
    squares += change * change;
  }
  return (squares - sum * sum / count) / (count - 1) / count < precise_enough * precise_enough;
}

/// The first design's time is the median of its rounds. The second design's time follows from the
/// median of the rounds' ratios, which cancels the machine's drift.
std::pair<double, double> paired_times(const RoundTimes& times) {
  std::vector<double> ratios;
  for (std::size_t round = 0; round < std::min(times[0].size(), times[1].size()); ++round) {
    ratios.push_back(times[0][round] > 0 ? times[1][round] / times[0][round] : 1);
  }
  const double first = summarize(times[0]).median;
  return {first, first * summarize(ratios).median};
}

/// Each design is loaded first in half of the processes, in case the order affects its time.
void time_pair(request::TimeInRounds asked, bool swapped, Worker& worker, Retimed& result) {
  if (swapped) {
    std::swap(asked.entries[0], asked.entries[1]);
  }
  const auto [outcome, at_fault, rounds] = worker.ask(asked);
  if (!outcome.is_ok()) {
    result = {outcome};
    if (at_fault) {
      result.side = (*at_fault == 1) != swapped ? "after" : "before";
    }
  } else if (rounds.device_ms.size() < 2) {
    result = {{Status::unsupported, "the two designs do not fit the memory together"}};
  } else {
    const auto [first, second] = paired_times(rounds.device_ms);
    result.before_ms.push_back(swapped ? second : first);
    result.after_ms.push_back(swapped ? first : second);
  }
}

/// Returns the cache's entry, which keeps the case from being evicted, and the case.
std::pair<CacheEntry, StoredCase> find_case(const ProblemOptions& options, const Design& design,
                                            const std::string& hash) {
  const FileLock cpu_lock = lock_for_cpu_work();
  for (const Input& input : list_inputs(options)) {
    CacheEntry entry = prepare_cases(input, design.operation, design.precision);
    for (const StoredCase& stored : entry.cases) {
      if (stored.problem.hash == hash) {
        StoredCase found = stored;
        return {std::move(entry), std::move(found)};
      }
    }
  }
  refuse("the input is no longer what was measured");
}

}  // namespace

std::vector<Retimed> retime(const std::vector<Design>& pairs, const DeviceInfo& device,
                            const SweepOptions& options, const std::string& case_hash) {
  if (pairs.empty() || pairs.size() % 2 != 0) {
    refuse("found {} designs, expected pairs", pairs.size());
  }
  if (device.is_fpga()) {
    refuse("an FPGA holds one design at a time, so two cannot take turns");
  }
  const Settings& settings = options.settings;
  const auto [entry, stored] = find_case(options.problem, pairs.front(), case_hash);
  std::vector<Build> builds;
  fs::path answers;
  {
    Worker worker(settings.limits, device);
    builds = build_designs(pairs, settings, worker);
    answers = answers_to(stored, settings, worker);
  }
  std::vector<Retimed> results(pairs.size() / 2);
  for (std::size_t index = 0; index < builds.size(); ++index) {
    if (!builds[index].outcome.is_ok()) {
      results[index / 2].outcome = builds[index].outcome;
    }
  }

  const FileLock device_lock = lock_for_timing(device);
  Progress progress("retime", most_processes);
  request::TimeInRounds asked{{stored.folder, settings.cache, answers},
                              {},
                              settings.stopping.budget_s / 2,
                              narrowest_tie_margin};
  for (std::size_t process = 0;
       process < most_processes && !std::ranges::all_of(results, is_finished); ++process) {
    Worker worker(settings.limits, device);
    for (std::size_t first = 0; first < pairs.size(); first += 2) {
      asked.entries = {entry_for(pairs[first], builds[first]),
                       entry_for(pairs[first + 1], builds[first + 1])};
      if (!is_finished(results[first / 2])) {
        time_pair(asked, process % 2 == 1, worker, results[first / 2]);
      }
    }
    progress.advance(fmt::format("{} pairs", results.size()), false);
  }
  return results;
}

}  // namespace clsweep
