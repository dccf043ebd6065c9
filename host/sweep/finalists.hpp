// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <vector>

#include "results/ranks.hpp"
#include "worker/worker.hpp"

namespace clsweep {

/// Keeps the finalists that a sweep of `designs` can time. A design that ran on several machines
/// enters with this device's record. A library stays out if its file has gone, or if it cannot
/// share the device with the designs.
Contest records_for_final(Contest finalists, const Contest& contest,
                          const std::vector<Design>& designs, Worker& worker);

/// Finds the contestant of a record, which an earlier command into `out` may have made. Refuses a
/// design that is missing or has changed since it ran.
Design finalist_for(const Record& record, const std::vector<Design>& designs, ElementType precision,
                    const fs::path& out);

}  // namespace clsweep
