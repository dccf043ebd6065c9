// SPDX-License-Identifier: BSD-3-Clause
#include "bench/trial.hpp"

#include "arrays/npy.hpp"
#include "support/arithmetic.hpp"
#include "support/stopwatch.hpp"

namespace clsweep {
namespace {

constexpr std::size_t most_wall_samples = 9;

void save_outputs(const Contestant& contestant, const fs::path& folder) {
  for (const auto& [name, expectation] : contestant.test_case().real.outputs) {
    write_npy(folder / (name + ".npy"), contestant.read(name).reshaped(expectation.values.shape()),
              saved_kind);
  }
}

/// Verifies the real values last, so that they are loaded for timing. A fault on the real values is
/// reported before any other, since a user can look at those values.
void verify_all(Sampler& sampler, const fs::path& save_folder) {
  std::exception_ptr fault;
  for (const ValueKind kind : {ValueKind::exact, ValueKind::mixed, ValueKind::real}) {
    try {
      if (kind == ValueKind::real ||
          (!fault && !sampler.contestant().test_case().values(kind).outputs.empty())) {
        sampler.verify(kind);
      }
    } catch (const WrongResult&) {
      fault = std::current_exception();
    }
  }
  if (!save_folder.empty()) {
    save_outputs(sampler.contestant(), save_folder);
  }
  if (fault) {
    std::rethrow_exception(fault);
  }
}

}  // namespace

Trial run_trial(Contestant& contestant, const SamplerOptions& options, const StoppingRule& stopping,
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
  // Gated samples have no wall time, so a few more samples are taken without the gate.
  while (wall_ms.size() < std::min(ceil_div(device_ms.size(), 3), most_wall_samples)) {
    wall_ms.push_back(sampler.take(false).wall_ms.value_or(0));
  }
  sampler.check_all("after repeated runs, ");
  contestant.rest();
  return {device_ms, wall_ms, sampler.worst().error_ratio, sampler.worst().max_error,
          contestant.usage()};
}

}  // namespace clsweep
