// SPDX-License-Identifier: BSD-3-Clause
#pragma once

namespace clsweep {

/// A driver and its compiler install signal handlers and set environment variables as they start.
/// When the last of these objects ends, the process has its own again.
class KeptProcess {
 public:
  KeptProcess();
  KeptProcess(const KeptProcess&) = delete;
  KeptProcess& operator=(const KeptProcess&) = delete;
  ~KeptProcess();
};

/// Whether this is the child of a process that had used a driver. The driver's threads are gone
/// there, and any command would wait for them for ever.
bool is_forked();

}  // namespace clsweep
