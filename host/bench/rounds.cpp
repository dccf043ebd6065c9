// SPDX-License-Identifier: BSD-3-Clause
#include "bench/rounds.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "support/stopwatch.hpp"

namespace clsweep {
namespace {

constexpr std::size_t rounds_per_look = 6;  // Six rounds are the fewest that give an interval.
constexpr std::size_t rounds_to_settle = 18;
constexpr std::size_t most_rounds = 300;
constexpr double overtime = 4;  // The budget grows by this factor if noise prevents a verdict.
constexpr double least_warming_ms = 2;
constexpr double least_ms_per_round = 1;
constexpr std::size_t most_samples_per_round = 5;
/// A design that runs longer has long since replaced whatever its rival left in the caches.
constexpr double cache_memory_ms = 50;

/// Returns the median of a few samples, after runs that warm the caches and wake any threads.
Sample time_in_round(Sampler& sampler, bool cold) {
  const Stopwatch warming;
  Sample sample = sampler.take();
  while (!cold && warming.milliseconds() < least_warming_ms) {
    sample = sampler.take();
  }
  if (sample.device_ms <= cache_memory_ms && !cold) {
    std::vector<double> device_ms;
    std::vector<double> wall_ms;
    const Stopwatch elapsed;
    do {
      sample = sampler.take();
      device_ms.push_back(sample.device_ms);
      wall_ms.push_back(sample.wall_ms.value_or(0));
    } while (elapsed.milliseconds() < least_ms_per_round &&
             device_ms.size() < most_samples_per_round);
    sample = {summarize(device_ms).median,
              sample.wall_ms ? std::optional(summarize(wall_ms).median) : std::nullopt};
  }
  sampler.contestant().rest();
  return sample;
}

/// Drops the designs that have clearly lost, and says whether the rounds are over.
bool review(const RoundTimes& times, std::size_t rounds, double elapsed_s, const RoundRules& rules,
            std::vector<std::size_t>& running) {
  std::vector<Placing> placings(rules.libraries, Placing{.ratio = {}, .settled = true});
  std::ranges::copy(place({times.begin() + std::ssize(placings), times.end()}, rules.tie_margin),
                    std::back_inserter(placings));
  if (rounds > rounds_per_look) {
    std::erase_if(running, [&](auto at) { return placings[at].settled && !placings[at].tied; });
  }
  const bool settled = std::ranges::all_of(running, [&](auto at) { return placings[at].settled; });
  const bool open = std::ranges::any_of(running, [&](auto at) { return placings[at].wide_open; });
  return (settled && rounds >= rounds_to_settle) ||
         elapsed_s >= rules.budget_s * (open ? overtime : 1);
}

}  // namespace

Rounds time_in_rounds(const std::vector<Contestant*>& contestants, const SamplerOptions& options,
                      const RoundRules& rules) {
  std::vector<Sampler> samplers;
  for (Contestant* contestant : contestants) {
    rules.on_turn(samplers.size());
    samplers.emplace_back(*contestant, options).verify(ValueKind::real);
    contestant->rest();
  }
  Rounds times{RoundTimes(samplers.size()), RoundTimes(samplers.size())};
  std::vector<std::size_t> running(samplers.size());
  std::iota(running.begin(), running.end(), 0);
  std::mt19937 random(std::random_device{}());
  const bool needs_host_clock = std::ranges::any_of(contestants, &Contestant::has_host_clock);
  const Stopwatch budget;
  for (std::size_t rounds = 1; rounds <= most_rounds; ++rounds) {
    std::ranges::shuffle(running, random);
    for (const std::size_t index : running) {
      rules.on_turn(index);
      auto [on_device, on_host] = time_in_round(samplers[index], options.flusher != nullptr);
      if (!on_host && needs_host_clock) {
        on_host = samplers[index].take(false).wall_ms;
      }
      times.device_ms[index].push_back(on_device);
      if (on_host) {
        times.wall_ms[index].push_back(*on_host);
      }
    }
    if (rounds % rounds_per_look == 0 && review(rules.by_host ? times.wall_ms : times.device_ms,
                                                rounds, budget.seconds(), rules, running)) {
      break;
    }
  }
  for (Sampler& sampler : samplers) {
    sampler.check_all("after repeated runs, ");
  }
  return times;
}

}  // namespace clsweep
