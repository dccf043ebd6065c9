// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "bench/sampler.hpp"
#include "bench/stopping_rule.hpp"

namespace clsweep {

/// The kind of output that --save writes; see support/outputs.hpp.
inline constexpr const char* saved_kind = "saved";

/// The measurements of a contestant that passed verification.
struct Trial {
  std::vector<double> samples_ms;
  std::vector<double> wall_ms;
  double error_ratio = 0;
  double max_error = 0;
  Usage usage;
  CLSWEEP_FIELDS(samples_ms, wall_ms, error_ratio, max_error, usage)
};

/// Verifies a contestant on each value set, times it, and verifies it again. Throws WrongResult.
/// Unless `save_folder` is empty, writes the outputs there, even if they are wrong.
Trial run_trial(Contestant& contestant, const SamplerOptions& options, const StoppingRule& stopping,
                const fs::path& save_folder);

}  // namespace clsweep
