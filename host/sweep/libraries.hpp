// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <set>
#include <vector>

#include "model/design.hpp"
#include "sweep/settings.hpp"

namespace clsweep {

/// Makes a design for each set-up and precision of the settings' baselines. A library that lacks
/// the operation on the device is left out with a note. A library that is missing or does not start
/// is refused, unless only `all` asked for it.
std::vector<Design> find_baselines(const std::string& operation,
                                   const std::set<ElementType>& precisions,
                                   const Settings& settings, Worker& worker);

/// Whether the library can take turns with designs in one process, as a final needs.
bool runs_beside_designs(const LibrarySetUp& library, Worker& worker);

}  // namespace clsweep
