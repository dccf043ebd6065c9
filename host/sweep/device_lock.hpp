// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "model/device_info.hpp"
#include "support/file_lock.hpp"

// Locks by which all sweeps of a machine, whoever's they are, stay out of each other's timings.
// They live in $CLSWEEP_LOCK_DIR, or else /tmp.

namespace clsweep {

/// Held while compiling or preparing a case, by any number of sweeps at once.
FileLock lock_for_cpu_work();

/// Held while timing, by one sweep. A CPU device also excludes all that loads the CPU.
FileLock lock_for_timing(const DeviceInfo& device);

}  // namespace clsweep
