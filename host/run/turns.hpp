// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "opencl/device_info.hpp"
#include "support/file_lock.hpp"

// Locks by which all sweeps of a machine, whoever's they are, stay out of each other's timings.
// They live in $CLSWEEP_LOCK_DIR, or else /tmp.

namespace clsweep {

/// Held while compiling or preparing a case, by any number of sweeps at once.
FileLock turn_to_load_the_cpu();

/// Held while timing, by one sweep. A CPU device also excludes all that loads the CPU.
FileLock turn_to_time(const DeviceInfo& device);

}  // namespace clsweep
