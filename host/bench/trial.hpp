// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "bench/sampler.hpp"
#include "bench/stopping_rule.hpp"

namespace clsweep {

/// The kind of output that --save writes; see support/outputs.hpp.
inline constexpr const char* saved_kind = "saved";

/// Verifies a contestant on each value set, times it, and verifies it again. Returns the fields of
/// its record, or throws WrongResult. Unless `save_folder` is empty, the outputs are written there,
/// right or wrong.
Json run_trial(Contestant& contestant, const SamplerOptions& options, const StoppingRule& stopping,
               const fs::path& save_folder);

}  // namespace clsweep
