// SPDX-License-Identifier: BSD-3-Clause
#include "worker/trial.hpp"

#include <cmath>

#include "arrays/npy.hpp"
#include "measure/statistics.hpp"
#include "support/arithmetic.hpp"
#include "support/stopwatch.hpp"
#include "verify/compare.hpp"

namespace clsweep {
namespace {

constexpr std::size_t most_wall_samples = 9;

Comparison check(const BoundDesign& design, const ValueSet& values, std::string_view occasion) {
  Comparison worst;
  for (const auto& [name, expectation] : values.outputs) {
    const Comparison comparison = compare(name, design.read(name), expectation);
    worst.error_ratio = std::max(worst.error_ratio, comparison.error_ratio);
    worst.max_error = std::max(worst.max_error, comparison.max_error);
    worst.fault = worst.fault ? worst.fault : comparison.fault;
  }
  if (const auto buffer = design.overrun_buffer()) {
    worst.fault = fmt::format("the kernel wrote past the end of {}", *buffer);
  }
  if (worst.fault) {
    worst.fault->insert(0, occasion);
  }
  return worst;
}

Json wrong(const Comparison& comparison) {
  Json fields = {{"status", "wrong"}, {"message", *comparison.fault}};
  if (comparison.error_ratio > 1 && std::isfinite(comparison.error_ratio)) {
    fields["error_ratio"] = comparison.error_ratio;
  }
  return fields;
}

class Trial {
 public:
  Trial(BoundDesign& design, const TrialOptions& options) : design_(design), options_(options) {}

  Comparison verify(const ValueSet& values, const Arrays& reordered, std::string_view occasion) {
    design_.load(values, reordered, options_.copies);
    options_.on_device(true);
    design_.apply();
    options_.on_device(false);
    return check(design_, values, occasion);
  }

  void save(const ValueSet& values) const {
    for (const auto& [name, expectation] : values.outputs) {
      write_npy(options_.save_folder / (name + ".npy"),
                design_.read(name).reshaped(expectation.values.shape()));
    }
  }

  Json time(const ValueSet& values) const {
    std::vector<double> device_ms;
    std::vector<double> wall_ms;
    take_sample(design_, values, options_);  // Verifying has left other data in the caches.
    const Stopwatch budget;
    while (!options_.stopping.is_done(device_ms, budget.seconds())) {
      const auto [on_device, on_host] = take_sample(design_, values, options_);
      device_ms.push_back(on_device);
      if (on_host) {
        wall_ms.push_back(*on_host);
      }
    }
    if (wall_ms.empty()) {
      wall_ms = wall_times(values, std::min(ceil_div(device_ms.size(), 3), most_wall_samples));
    }
    options_.on_device(false);
    return {{"status", "ok"}, {"samples_ms", device_ms}, {"wall_ms", summarize(wall_ms).median}};
  }

 private:
  /// The host's clock needs samples of its own, since a gate would be part of them.
  std::vector<double> wall_times(const ValueSet& values, std::size_t count) const {
    TrialOptions ungated = options_;
    ungated.gate = nullptr;
    std::vector<double> times(count);
    std::ranges::generate(
        times, [&] { return take_sample(design_, values, ungated).wall_ms.value_or(0); });
    return times;
  }

  BoundDesign& design_;
  const TrialOptions& options_;
};

}  // namespace

Sample take_sample(BoundDesign& design, const ValueSet& values, const TrialOptions& options) {
  while (true) {
    options.on_device(true);
    design.restore_outputs(values);
    if (options.flusher != nullptr) {
      options.flusher->flush();
    }
    if (options.gate == nullptr) {
      const Stopwatch wall;
      const double device_ms = design.apply();
      return {device_ms, wall.milliseconds()};
    }
    if (const auto device_ms =
            options.gate->time_ms(std::bind_front(&BoundDesign::submit, &design))) {
      return {*device_ms, std::nullopt};
    }
  }
}

Json run_trial(BoundDesign& design, const Case& problem, const LaidOutCase& laid_out,
               const TrialOptions& options) {
  Trial trial(design, options);
  // The real values go last, so that they are on the device for timing.
  const Comparison exact = problem.exact.outputs.empty()
                               ? Comparison()
                               : trial.verify(problem.exact, laid_out.exact, "on exact integers, ");
  const Comparison real = trial.verify(problem.real, laid_out.real, "");
  if (!options.save_folder.empty()) {
    trial.save(problem.real);
  }
  if (real.fault || exact.fault) {
    return wrong(real.fault ? real : exact);
  }
  Json fields = trial.time(problem.real);
  const Comparison last = check(design, problem.real, "after repeated runs, ");
  if (last.fault) {
    return wrong(last);
  }
  fields["error_ratio"] = std::max(real.error_ratio, last.error_ratio);
  fields["max_error"] = std::max(real.max_error, last.max_error);
  return fields;
}

}  // namespace clsweep
