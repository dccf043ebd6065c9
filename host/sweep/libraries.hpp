// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <set>
#include <vector>

#include "model/design.hpp"
#include "sweep/settings.hpp"

namespace clsweep {

/// A design for each set-up and precision of the settings' baselines. A library that does not do
/// the operation on the device is left out with a note. One that is missing or does not start
/// is refused, unless it was only asked for by `all`.
std::vector<Design> find_baselines(const std::string& operation,
                                   const std::set<ElementType>& precisions,
                                   const DeviceInfo& device, const Settings& settings,
                                   Worker& worker);

/// Whether the library can take turns with designs in one process, as a final needs.
bool runs_beside_designs(const LibrarySetUp& library, const DeviceInfo& device, Worker& worker);

}  // namespace clsweep
