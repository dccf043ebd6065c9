// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <sys/types.h>

#include <optional>
#include <vector>

#include "worker/channel.hpp"
#include "worker/requests.hpp"

namespace clsweep {

struct TimeLimits {
  double build_s = 600;  ///< The limit for building or preparing one design.
  double run_s = 60;     ///< The limit for one application of a design.
};

/// A child process that does all OpenCL work on one device, so that the host outlives any crash or
/// hang. The process starts when needed, and is replaced after a failure once it has run kernels.
class Worker {
 public:
  explicit Worker(TimeLimits limits, DeviceInfo device = {})
      : limits_(limits), device_(std::move(device)) {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  virtual ~Worker() { stop(); }

  /// A process that dies or hangs gives the status `crash` or `timeout`. A fault of the machine,
  /// such as a full disk or a device that cannot be opened, is thrown as a SetUpFailure.
  template <typename Request>
  Reply<typename Request::Answer> ask(const Request& request) {
    Reply<Json> reply = ask_until_sure(message_of(request), request.needs());
    using Answer = typename Request::Answer;
    return {reply.outcome, reply.at_fault,
            reply.value.is_null() ? Answer() : reply.value.get<Answer>()};
  }

  const DeviceInfo& device() const { return device_; }

 protected:
  /// Sends a request and waits for its reply. A test may answer in the process's place.
  virtual Reply<Json> exchange(const Json& message);

 private:
  /// Blames a failure on the contestant whose `turn` it was, and ends a process that it may harm.
  Reply<Json> concluded(Reply<Json> reply, std::optional<std::size_t> turn);

  template <typename Request>
  static Json message_of(const Request& request) {
    Json message = {{"task", Request::task}};
    to_json(message, request);
    return message;
  }

  Reply<Json> ask_until_sure(const Json& message, const Needs& needs);
  void provide(const Needs& needs);
  void set_up(const Json& message);
  void start();
  int stop();

  TimeLimits limits_;
  DeviceInfo device_;
  pid_t process_ = 0;
  std::optional<Channel> channel_;
  std::optional<bool> is_open_without_opencl_;  ///< The value is unset until the device is open.
  bool has_run_kernels_ = false;
};

/// Asks a worker, so that a driver that crashes on loading becomes an error message.
std::vector<DeviceInfo> discover_devices();

}  // namespace clsweep
