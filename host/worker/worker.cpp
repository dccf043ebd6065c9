// SPDX-License-Identifier: BSD-3-Clause
#include "worker/worker.hpp"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdlib>
#include <cstring>

#include "model/status.hpp"

namespace clsweep {
namespace {

/// Workers throttle their signs of life; see serve.cpp.
constexpr double heartbeat_slack_s = 0.1;

void require_success(int error) {
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), "cannot start a worker process");
  }
}

std::string cause_of_death(int status) {
  if (!WIFSIGNALED(status)) {
    return fmt::format("the process exited with status {}", WEXITSTATUS(status));
  }
  return fmt::format("the process died of signal {} ({})", WTERMSIG(status),
                     ::strsignal(WTERMSIG(status)));
}

}  // namespace

Json Worker::ask(const Json& request) {
  const bool maybe_damaged = has_run_kernels_;
  Json reply = ask_once(request);
  if (maybe_damaged && is_failure(status_of(reply))) {
    // On a CPU device, an earlier design's stray write can make a sound one fail.
    const Json first = std::exchange(reply, ask_once(request));
    if (is_ok(reply)) {
      reply["message"] = fmt::format("passed in a fresh process, after failing behind others: {}",
                                     field<std::string>(first, "message"));
    }
  }
  return reply;
}

Json Worker::ask_once(const Json& request) {
  open_device_for(request);
  std::optional<std::size_t> entry;
  Json reply = exchange(request, entry);
  if (entry && is_failure(status_of(reply)) && !reply.contains("entry")) {
    reply["entry"] = *entry;
  }
  return reply;
}

/// Opening and preparing are requests of their own, so that a driver that fails, crashes or hangs
/// there is not taken for a design that does.
void Worker::open_device_for(const Json& request) {
  if (!request.contains("device")) {
    return;
  }
  const auto device = field<DeviceInfo>(request, "device");
  const Json opening = {{"task", "open"},
                        {"device", device},
                        {"without_opencl", request.value("without_opencl", false)}};
  if (opened_ != opening) {
    if (!opened_.is_null()) {
      stop();
    }
    set_up(opening, device);
    opened_ = opening;
  }
  if (request.contains("case")) {
    set_up({{"task", "prepare"}, {"case", request["case"]}, {"cache", request["cache"]}}, device);
  }
}

void Worker::set_up(const Json& request, const DeviceInfo& device) {
  std::optional<std::size_t> no_entry;
  if (const Json reply = exchange(request, no_entry); !is_ok(reply)) {
    stop();
    throw SetUpFailure(fmt::format(
        "cannot open {}: {}{}", device.name, field<std::string>(reply, "message"),
        device.is_nvidia() ? "; in exclusive compute mode, another process may have the card"
                           : ""));
  }
}

Json Worker::exchange(const Json& request, std::optional<std::size_t>& entry) {
  if (!channel_) {
    start();
  }
  channel_->send(request);
  bool running = false;
  while (true) {
    const char* activity = running ? "running" : "building or preparing";
    const double limit_s = running ? limits_.run_s : limits_.build_s;
    if (!channel_->wait(limit_s + heartbeat_slack_s)) {
      stop();
      return {{"status", Status::timeout},
              {"message", fmt::format("still {} after {:g} s (--{}timeout)", activity, limit_s,
                                      running ? "" : "build-")}};
    }
    const std::optional<Json> message = channel_->receive();
    if (!message) {
      return {{"status", Status::crash},
              {"message", fmt::format("{} while {}", cause_of_death(stop()), activity)}};
    }
    if (message->contains("fatal")) {
      throw SetUpFailure(field<std::string>(*message, "fatal"));
    }
    if (!message->contains("running")) {
      // A compiler error leaves the process sound, and a new one costs a second or more.
      if (has_run_kernels_ && is_failure(status_of(*message))) {
        stop();
      }
      return *message;
    }
    running = field<bool>(*message, "running");
    has_run_kernels_ = true;
    if (message->contains("entry")) {
      entry = field<std::size_t>(*message, "entry");
    }
  }
}

void Worker::start() {
  std::array<int, 2> ends{};
  require_success(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0 ? 0
                                                                                         : errno);
  Descriptor host_end(ends[0]);
  const Descriptor worker_end(ends[1]);

  // What a kernel or a driver prints must not mix with the results.
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, worker_end.get(), Channel::worker_descriptor);
  // In a process group of its own, it can be ended together with the compilers that it starts.
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  std::string program = "clsweep-host";
  std::string command = "worker";
  const std::array<char*, 3> arguments{program.data(), command.data(), nullptr};
  // A bundle starts the host through a script that finds its libraries, and so the workers too.
  const char* launcher = std::getenv("CLSWEEP_LAUNCHER");
  const int error = ::posix_spawn(&process_, launcher != nullptr ? launcher : "/proc/self/exe",
                                  &actions, &attributes, arguments.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  ::posix_spawnattr_destroy(&attributes);
  require_success(error);
  channel_.emplace(std::move(host_end));
}

int Worker::stop() {
  int status = 0;
  if (channel_) {
    ::kill(-process_, SIGKILL);
    while (::waitpid(process_, &status, 0) < 0 && errno == EINTR) {
    }
    channel_.reset();
    opened_ = nullptr;
    has_run_kernels_ = false;
  }
  return status;
}

std::vector<DeviceInfo> discover_devices(TimeLimits limits) {
  const Json reply = Worker(limits).ask({{"task", "devices"}});
  if (!is_ok(reply)) {
    refuse("an OpenCL driver failed on loading: {}", field<std::string>(reply, "message"));
  }
  return field<std::vector<DeviceInfo>>(reply, "devices");
}

}  // namespace clsweep
