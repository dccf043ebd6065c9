// SPDX-License-Identifier: BSD-3-Clause
#include "worker/worker.hpp"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdlib>
#include <cstring>

namespace clsweep {
namespace {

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

Reply<Json> Worker::ask_until_sure(const Json& message, const Needs& needs) {
  const auto ask_once = [&] {
    provide(needs);
    return exchange(message);
  };
  const bool maybe_damaged = has_run_kernels_;
  Reply<Json> reply = ask_once();
  if (maybe_damaged && reply.outcome.is_failure()) {
    // On a CPU device, an earlier design's stray write can make a sound design fail.
    const Outcome first = std::exchange(reply, ask_once()).outcome;
    if (reply.outcome.is_ok()) {
      reply.outcome.message =
          "passed in a fresh process, after failing behind others: " + first.cause();
    }
  }
  return reply;
}

void Worker::provide(const Needs& needs) {
  if (needs.device && is_open_without_opencl_ != needs.without_opencl) {
    if (is_open_without_opencl_.has_value()) {
      stop();
    }
    set_up(message_of(request::Open{device_, needs.without_opencl}));
    is_open_without_opencl_ = needs.without_opencl;
  }
  if (needs.workload) {
    set_up(message_of(request::Prepare{*needs.workload}));
  }
}

void Worker::set_up(const Json& message) {
  if (const Outcome outcome = exchange(message).outcome; !outcome.is_ok()) {
    stop();
    throw SetUpFailure(fmt::format(
        "cannot open {}: {}{}", device_.name, outcome.cause(),
        device_.is_nvidia() ? "; in exclusive compute mode, another process may have the card"
                            : ""));
  }
}

Reply<Json> Worker::concluded(Reply<Json> reply, std::optional<std::size_t> turn) {
  if (reply.outcome.is_failure()) {
    reply.at_fault = reply.at_fault ? reply.at_fault : turn;
    // A process that has run no kernel is sound, and a new process costs a second.
    if (has_run_kernels_) {
      stop();
    }
  }
  return reply;
}

Reply<Json> Worker::exchange(const Json& message) {
  if (!channel_) {
    start();
  }
  channel_->send(message);
  bool running = false;
  std::optional<std::size_t> turn;
  while (true) {
    const char* activity = running ? "running" : "building or preparing";
    const double limit_s = running ? limits_.run_s : limits_.build_s;
    if (!channel_->wait(limit_s + Heartbeat::period_s)) {
      stop();
      return {{Status::timeout, fmt::format("still {} after {:g} s (--{}timeout)", activity,
                                            limit_s, running ? "" : "build-")},
              turn};
    }
    const std::optional<Json> received = channel_->receive();
    if (!received) {
      return {{Status::crash, fmt::format("{} while {}", cause_of_death(stop()), activity)}, turn};
    }
    const Heartbeat beat = *received;
    if (beat.fatal) {
      throw SetUpFailure(*beat.fatal);
    }
    if (!beat.running) {
      return concluded(*received, turn);
    }
    running = *beat.running;
    turn = beat.turn ? beat.turn : turn;
    has_run_kernels_ = true;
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
  // The worker gets its own process group, so that its compilers can be ended with it.
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  std::string program = "clsweep-host";
  std::string command = "worker";
  const std::array<char*, 3> arguments{program.data(), command.data(), nullptr};
  // A bundle starts the host and its workers through a script that finds the bundle's libraries.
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
    is_open_without_opencl_.reset();
    has_run_kernels_ = false;
  }
  return status;
}

std::vector<DeviceInfo> discover_devices() {
  const auto reply = Worker(TimeLimits()).ask(request::ListDevices());
  if (!reply.outcome.is_ok()) {
    refuse("an OpenCL driver failed on loading: {}", reply.outcome.cause());
  }
  return reply.value;
}

}  // namespace clsweep
