// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <vector>

#include "sweep/settings.hpp"

namespace clsweep {

struct Build {
  Outcome outcome;
  BuildFacts facts{};
  Area area{};
  fs::path binary{};                 ///< The file exists if the outcome is `ok`.
  Json parameters = Json::object();  ///< The kernels' parameters; see model/parameters.hpp.
};

/// Builds, in parallel, the designs that have no stored build for the worker's device. A build and
/// its log are stored in the design's build/TARGET/, or in the cache if the design is read-only.
/// The caller's worker takes part, so that its compiler is loaded for later builds. An FPGA takes
/// the binary of the vendor's compiler instead.
std::vector<Build> build_designs(const std::vector<Design>& designs, const Settings& settings,
                                 Worker& first_worker);

/// Gives the build's outcome, unless the design's specialization, its constraints or its kernels'
/// parameters keep it from running on the case.
Outcome outcome_on(const Case& test_case, const Design& design, const Build& build);

Entry entry_for(const Design& design, const Build& build);

}  // namespace clsweep
