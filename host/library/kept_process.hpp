// SPDX-License-Identifier: BSD-3-Clause
#pragma once

namespace clsweep {

/// Undoes the signal handlers and environment variables that a driver and its compiler set as they
/// start. The process gets its own back when the last KeptProcess ends.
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
