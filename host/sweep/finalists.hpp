// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/design.hpp"
#include "results/results_folder.hpp"
#include "worker/worker.hpp"

namespace clsweep {

/// The `records` of a contest's finalists, as a sweep of `designs` on `device` can time them. A
/// design that also ran elsewhere stands here by its own record, and a library stays out if its
/// file has gone or if it cannot share the device with the designs.
std::vector<const Json*> records_for_final(std::vector<const Json*> records, const Contest& contest,
                                           const std::vector<Design>& designs,
                                           const DeviceInfo& device, Worker& worker);

/// The contestant of a record, which may be of an earlier command into the folder `out`. Nothing,
/// with a note that names `input`, if it is no longer what ran.
std::optional<Design> finalist_for(const Json& record, const std::vector<Design>& designs,
                                   ElementType precision, const fs::path& out,
                                   const std::string& input);

}  // namespace clsweep
