// SPDX-License-Identifier: BSD-3-Clause
#include "bench/trial.hpp"

#include <cmath>

#include "arrays/npy.hpp"
#include "bench/compare.hpp"
#include "model/statistics.hpp"
#include "model/status.hpp"
#include "support/arithmetic.hpp"
#include "support/stopwatch.hpp"

namespace clsweep {
namespace {

constexpr std::size_t most_wall_samples = 9;

Comparison check(const Contestant& contestant, const ValueSet& values, std::string_view occasion) {
  Comparison worst;
  for (const auto& [name, expectation] : values.outputs) {
    const Comparison comparison = compare(name, contestant.read(name), expectation);
    worst.error_ratio = std::max(worst.error_ratio, comparison.error_ratio);
    worst.max_error = std::max(worst.max_error, comparison.max_error);
    worst.fault = worst.fault ? worst.fault : comparison.fault;
  }
  if (const auto buffer = contestant.overrun_buffer()) {
    worst.fault = fmt::format("the kernel wrote past the end of {}", *buffer);
  }
  if (worst.fault) {
    worst.fault->insert(0, occasion);
  }
  return worst;
}

Json wrong(const Comparison& comparison) {
  Json fields = {{"status", Status::wrong}, {"message", *comparison.fault}};
  if (comparison.error_ratio > 1 && std::isfinite(comparison.error_ratio)) {
    fields["error_ratio"] = comparison.error_ratio;
  }
  return fields;
}

class Trial {
 public:
  Trial(Contestant& contestant, const TrialOptions& options)
      : contestant_(contestant), options_(options) {}

  Comparison verify(ValueKind kind, const ValueSet& values, std::string_view occasion) {
    contestant_.load(kind);
    options_.on_device(true);
    contestant_.apply(false);
    options_.on_device(false);
    return check(contestant_, values, occasion);
  }

  void save(const ValueSet& values) const {
    for (const auto& [name, expectation] : values.outputs) {
      write_npy(options_.save_folder / (name + ".npy"),
                contestant_.read(name).reshaped(expectation.values.shape()));
    }
  }

  Json time() const {
    std::vector<double> device_ms;
    std::vector<double> wall_ms;
    take_sample(contestant_, options_);  // Verifying has left other data in the caches.
    const Stopwatch budget;
    while (!options_.stopping.is_done(device_ms, budget.seconds())) {
      const auto [on_device, on_host] = take_sample(contestant_, options_);
      device_ms.push_back(on_device);
      if (on_host) {
        wall_ms.push_back(*on_host);
      }
    }
    if (wall_ms.empty()) {
      wall_ms = wall_times(std::min(ceil_div(device_ms.size(), 3), most_wall_samples));
    }
    options_.on_device(false);
    return {
        {"status", Status::ok}, {"samples_ms", device_ms}, {"wall_ms", summarize(wall_ms).median}};
  }

 private:
  /// The host's clock needs samples of its own, since a gate would be part of them.
  std::vector<double> wall_times(std::size_t count) const {
    TrialOptions ungated = options_;
    ungated.gated = false;
    std::vector<double> times(count);
    std::ranges::generate(times,
                          [&] { return take_sample(contestant_, ungated).wall_ms.value_or(0); });
    return times;
  }

  Contestant& contestant_;
  const TrialOptions& options_;
};

}  // namespace

Sample take_sample(Contestant& contestant, const TrialOptions& options) {
  while (true) {
    options.on_device(true);
    contestant.restore();
    if (options.flusher != nullptr) {
      options.flusher->flush();
    }
    const Stopwatch wall;
    if (const std::optional<double> device_ms = contestant.apply(options.gated)) {
      return {*device_ms, options.gated ? std::nullopt : std::optional(wall.milliseconds())};
    }
  }
}

Json run_trial(Contestant& contestant, const Case& problem, const TrialOptions& options) {
  Trial trial(contestant, options);
  // The real values go last, so that they are on the device for timing.
  const Comparison exact =
      problem.exact.outputs.empty()
          ? Comparison()
          : trial.verify(ValueKind::exact, problem.exact, "on exact integers, ");
  const Comparison real = trial.verify(ValueKind::real, problem.real, "");
  if (!options.save_folder.empty()) {
    trial.save(problem.real);
  }
  if (real.fault || exact.fault) {
    return wrong(real.fault ? real : exact);
  }
  Json fields = trial.time();
  const Comparison last = check(contestant, problem.real, "after repeated runs, ");
  if (last.fault) {
    return wrong(last);
  }
  fields["error_ratio"] = std::max(real.error_ratio, last.error_ratio);
  fields["max_error"] = std::max(real.max_error, last.max_error);
  return fields;
}

}  // namespace clsweep
