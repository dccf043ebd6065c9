// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <span>

#include "model/design.hpp"
#include "model/device_info.hpp"

// What the runtimes of FPGA boards misreport, or need to be told.
namespace clsweep {

/// A board's limits are those of its binary, which the vendor's compiler has checked. XRT reports
/// constants instead, no double precision, and as many units as the last binary had. Neither
/// runtime says whether a board is real. `is_last` tells its place among its platform's devices.
void correct_for_board(DeviceInfo& info, bool is_last);

/// XRT's emulation reads emconfig.json once, as devices are first listed. So call this before that:
/// unless the user has set EMCONFIG_PATH, it names the first such file beside a design's binary.
void point_to_emulated_board(std::span<const Design> designs);

}  // namespace clsweep
