// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <sys/types.h>

#include <limits>
#include <optional>

#include "model/device_info.hpp"
#include "worker/channel.hpp"

namespace clsweep {

struct TimeLimits {
  double build_s = 600;  ///< For one design's build, and for the host's own work on it.
  double run_s = 60;     ///< For one application of a design.
};

/// A child process that does all OpenCL work, so that the host outlives any crash or hang. It is
/// started when needed, and replaced after any request that did not end well.
class Worker {
 public:
  explicit Worker(TimeLimits limits) : limits_(limits) {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { stop(); }

  /// The reply always has a `status`; `crash` and `timeout` are supplied here. A fault of the
  /// machine, such as a full disk or a device that cannot be opened, is thrown as a SetUpFailure.
  /// worker/serve.cpp lists the requests.
  Json ask(const Json& request);

 private:
  Json ask_once(const Json& request);
  void open_device_for(const Json& request);
  void set_up(const Json& request, const DeviceInfo& device);
  /// Sets `entry` to the contestant whose turn it last was, if the request has several.
  Json exchange(const Json& request, std::optional<std::size_t>& entry);
  void start();
  int stop();

  TimeLimits limits_;
  pid_t process_ = 0;
  std::optional<Channel> channel_;
  Json opened_;  ///< The request by which the process opened its device.
  bool has_run_kernels_ = false;
};

/// Asks a worker, so that a driver that crashes on loading becomes an error message.
std::vector<DeviceInfo> discover_devices(TimeLimits limits);

}  // namespace clsweep
