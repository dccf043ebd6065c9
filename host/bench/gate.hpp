// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <functional>
#include <optional>

#include "runtime/session.hpp"

namespace clsweep {

/// Keeps a device busy while a sample is enqueued, so that the sample does not include waiting for
/// the host. A user event would not do: drivers hold back the commands that wait for a user event,
/// and then submit them one by one.
class Gate {
 public:
  /// Enqueues and flushes commands that wait for the given events, and returns their own events.
  using Enqueue = std::function<std::vector<cl::Event>(const std::vector<cl::Event>&)>;

  explicit Gate(const Session& session);

  struct Timing {
    double time_ms = 0;
    double gap_ms = 0;  ///< How long the device was idle between the gate and the first command.
  };

  /// Times the commands on the device. Returns nothing if the gate opened before all were enqueued.
  /// The gate then stays closed for longer, up to a limit at which every sample counts.
  std::optional<Timing> time(const Enqueue& enqueue);

 private:
  cl::Event close();

  const Session& session_;
  cl::Kernel spin_;
  cl::Buffer sink_;
  cl_int usual_rounds_ = 1 << 10;
  cl_int stretch_ = 1;
};

}  // namespace clsweep
