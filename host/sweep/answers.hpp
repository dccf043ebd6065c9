// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "cases/case_cache.hpp"
#include "sweep/settings.hpp"

namespace clsweep {

/// Has the worker's device run a case's reference design, unless it already has, and returns the
/// folder of the answers. The path is empty if the case needs none. An FPGA would need a synthesis
/// for the design, so it takes the answers of another device. Refuses if the design fails.
fs::path answers_to(const StoredCase& stored, const Settings& settings, Worker& worker);

}  // namespace clsweep
