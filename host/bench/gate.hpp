// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <functional>
#include <optional>

#include "runtime/session.hpp"

namespace clsweep {

/// Keeps a device busy while a sample is enqueued, so that the sample does not include the device
/// waiting for the host. A user event would not do: drivers hold back what waits for one, and then
/// submit it command by command.
class Gate {
 public:
  /// Enqueues and flushes commands that wait for the given events, and returns their own events.
  using Enqueue = std::function<std::vector<cl::Event>(const std::vector<cl::Event>&)>;

  explicit Gate(const Session& session);

  struct Timing {
    double time_ms = 0;
    double gap_ms = 0;  ///< How long the device was idle between the gate and the first command.
  };

  /// The commands' time on the device. Nothing if the gate opened before they were all enqueued;
  /// it then stays closed for longer, up to a limit at which every sample counts.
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
