// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <optional>

#include "arrays/array.hpp"
#include "bench/worker.hpp"
#include "model/speed_of_light.hpp"

namespace clsweep {

/// From the cache, or else measured now and cached. Nothing, with a note, if the device cannot
/// run the probes. Nothing for an FPGA.
std::optional<Ceilings> ceilings_of(const DeviceInfo& device, ElementType precision,
                                    Worker& worker);

}  // namespace clsweep
