// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "model/device_info.hpp"
#include "support/file_lock.hpp"

// These locks keep all sweeps on a machine, of any user, out of each other's timings. The lock
// files live in $CLSWEEP_LOCK_DIR, or else in /tmp.

namespace clsweep {

/// Any number of sweeps may hold this lock, while they compile or prepare a case.
FileLock lock_for_cpu_work();

/// One sweep holds this lock while it times. On a CPU device, the lock also excludes CPU work.
FileLock lock_for_timing(const DeviceInfo& device);

}  // namespace clsweep
