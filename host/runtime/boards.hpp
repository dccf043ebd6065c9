// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <span>

#include "model/design.hpp"
#include "model/device_info.hpp"

// What the runtimes of FPGA boards misreport, or need to be told.
namespace clsweep {

/// Corrects what a runtime reports of a board, whose true limits the vendor's compiler has checked.
/// XRT reports constant limits, no double precision, and the last binary's compute units. Neither
/// runtime says whether a board is real. `is_last` marks the platform's last device.
void correct_for_board(DeviceInfo& info, bool is_last);

/// Points EMCONFIG_PATH, unless it is set, to the first emconfig.json beside a design's binary.
/// Call this before listing devices, because XRT's emulation reads the file only then.
void point_to_emulated_board(std::span<const Design> designs);

}  // namespace clsweep
