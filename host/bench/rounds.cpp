// SPDX-License-Identifier: BSD-3-Clause
#include "bench/rounds.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "support/stopwatch.hpp"

namespace clsweep {
namespace {

constexpr std::size_t rounds_per_look = 6;  // Also the fewest that give an interval.
constexpr std::size_t rounds_to_settle = 18;
constexpr std::size_t most_rounds = 300;
constexpr double overtime = 4;  // Times the budget, on a machine too noisy for a verdict.
constexpr double least_ms_per_round = 1;
constexpr std::size_t most_samples_per_round = 5;
/// A design that runs longer has long since replaced whatever its rival left in the caches.
constexpr double cache_memory_ms = 50;

double time_in_round(Contestant& design, const TrialOptions& options) {
  const double warm_up_ms = take_sample(design, options).device_ms;
  if (warm_up_ms > cache_memory_ms || options.flusher != nullptr) {
    return warm_up_ms;
  }
  std::vector<double> samples;
  const Stopwatch elapsed;
  do {
    samples.push_back(take_sample(design, options).device_ms);
  } while (elapsed.milliseconds() < least_ms_per_round && samples.size() < most_samples_per_round);
  return summarize(samples).median;
}

}  // namespace

RoundTimes time_in_rounds(const std::vector<Contestant*>& designs, const TrialOptions& options,
                          double tie_margin) {
  for (Contestant* design : designs) {
    take_sample(*design, options);
  }
  RoundTimes times(designs.size());
  std::vector<std::size_t> running(designs.size());
  std::iota(running.begin(), running.end(), 0);
  std::mt19937 random(std::random_device{}());
  const Stopwatch budget;
  for (std::size_t rounds = 1; rounds <= most_rounds; ++rounds) {
    std::ranges::shuffle(running, random);
    for (const std::size_t index : running) {
      times[index].push_back(time_in_round(*designs[index], options));
    }
    if (rounds % rounds_per_look != 0) {
      continue;
    }
    const std::vector<Placing> placings = place(times, tie_margin);
    if (rounds > rounds_per_look) {
      std::erase_if(running, [&](auto at) { return placings[at].settled && !placings[at].tied; });
    }
    const bool settled =
        std::ranges::all_of(running, [&](auto at) { return placings[at].settled; });
    const bool open = std::ranges::any_of(running, [&](auto at) { return placings[at].wide_open; });
    const double limit_s = options.stopping.budget_s * (open ? overtime : 1);
    if ((settled && rounds >= rounds_to_settle) || budget.seconds() >= limit_s) {
      break;
    }
  }
  options.on_device(false);
  return times;
}

}  // namespace clsweep
