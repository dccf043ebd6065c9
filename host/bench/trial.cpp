// SPDX-License-Identifier: BSD-3-Clause
#include "bench/trial.hpp"

#include "arrays/npy.hpp"
#include "model/statistics.hpp"
#include "model/status.hpp"
#include "support/arithmetic.hpp"
#include "support/stopwatch.hpp"

namespace clsweep {
namespace {

constexpr std::size_t most_wall_samples = 9;

void save_outputs(const Contestant& contestant, const fs::path& folder) {
  for (const auto& [name, expectation] : contestant.problem().real.outputs) {
    if (!folder.empty()) {
      write_npy(folder / (name + ".npy"),
                contestant.read(name).reshaped(expectation.values.shape()), saved_kind);
    }
  }
}

/// The real values go last, so that they are loaded for timing. A fault on them is named first,
/// since those are the values that a user can look at.
void verify_all(Sampler& sampler, const fs::path& save_folder) {
  std::exception_ptr fault;
  for (const ValueKind kind : {ValueKind::exact, ValueKind::mixed, ValueKind::real}) {
    try {
      if (kind == ValueKind::real ||
          (!fault && !sampler.contestant().problem().values(kind).outputs.empty())) {
        sampler.verify(kind);
      }
    } catch (const WrongResult&) {
      fault = std::current_exception();
    }
  }
  save_outputs(sampler.contestant(), save_folder);
  if (fault) {
    std::rethrow_exception(fault);
  }
}

}  // namespace

Json run_trial(Contestant& contestant, const SamplerOptions& options, const StoppingRule& stopping,
               const fs::path& save_folder) {
  Sampler sampler(contestant, options);
  verify_all(sampler, save_folder);
  options.on_device(true);
  if (const std::optional<std::string> fault = contestant.fault_of_overwriting()) {
    throw WrongResult(*fault, 0, &contestant);
  }

  std::vector<double> device_ms;
  std::vector<double> wall_ms;
  const Stopwatch budget;
  while (!stopping.is_done(device_ms, budget.seconds())) {
    const auto [on_device, on_host] = sampler.take();
    device_ms.push_back(on_device);
    if (on_host) {
      wall_ms.push_back(*on_host);
    }
  }
  // The host's clock needs samples of its own where a gate would be part of them.
  while (wall_ms.size() < std::min(ceil_div(device_ms.size(), 3), most_wall_samples)) {
    wall_ms.push_back(sampler.take(false).wall_ms.value_or(0));
  }
  sampler.check_all("after repeated runs, ");
  contestant.rest();
  return {{"status", Status::ok},
          {"samples_ms", device_ms},
          {"wall_ms", summarize(wall_ms).median},
          {"error_ratio", sampler.worst().error_ratio},
          {"max_error", sampler.worst().max_error}};
}

}  // namespace clsweep
