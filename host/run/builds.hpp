// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <vector>

#include "design/design.hpp"
#include "run/settings.hpp"

namespace clsweep {

// NOLINTNEXTLINE(bugprone-exception-escape): the check misreads Json's move.
struct Build {
  Json outcome;     ///< The fields that it gives a record: status, message and build_ms.
  fs::path binary;  ///< Exists if the status is `ok`.
};

/// Builds, in parallel, the designs that have no stored build for this device. A build is stored
/// with its compiler's log in the design's build/TARGET/, or in the cache if that is read-only.
/// The caller's worker takes part, so that what it builds later finds the compiler loaded.
std::vector<Build> build_designs(const std::vector<Design>& designs, const DeviceInfo& device,
                                 const Settings& settings, Worker& first_worker);

}  // namespace clsweep
