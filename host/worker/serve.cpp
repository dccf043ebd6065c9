// SPDX-License-Identifier: BSD-3-Clause
#include "worker/serve.hpp"

#include <fcntl.h>
#include <sys/resource.h>

#include <csignal>
#include <thread>

#include "support/stopwatch.hpp"
#include "worker/channel.hpp"
#include "worker/trial.hpp"

namespace clsweep {
namespace {

/// A message per sample would wake the host while short kernels are being timed.
constexpr double heartbeat_s = 0.1;

Json outcome(std::string_view status, std::string_view message) {
  return {{"status", status}, {"message", message}};
}

class Server {
 public:
  explicit Server(const Channel& channel) : channel_(channel) {}

  /// Here, and nowhere else, exceptions become a status.
  Json answer(const Json& request) {
    try {
      return dispatch(request);
    } catch (const Unsupported& error) {
      return outcome("unsupported", error.what());
    } catch (const std::bad_alloc&) {
      return outcome("unsupported", "it does not fit the free memory");
    } catch (const Refusal& error) {
      return outcome("build_error", error.what());
    } catch (const cl::Error& error) {
      const bool no_room = error.err() == CL_MEM_OBJECT_ALLOCATION_FAILURE;
      return outcome(no_room ? "unsupported" : "crash", describe(error));
    } catch (const std::system_error& error) {
      return {{"fatal", error.what()}};
    } catch (const std::exception& error) {
      return outcome("crash", error.what());
    }
  }

 private:
  Json dispatch(const Json& request) {
    const auto task = field<std::string>(request, "task");
    if (task == "devices") {
      return {{"status", "ok"}, {"devices", list_devices()}};
    }
    if (!session_) {
      session_.emplace(field<DeviceInfo>(request, "device"));
    }
    if (task == "build") {
      return build(request);
    }
    return task == "ceilings" ? ceilings(request) : measure(request);
  }

  Json build(const Json& request) const {
    const Stopwatch stopwatch;
    const BuiltProgram built = session_->build(field<std::string>(request, "source"),
                                               field<std::string>(request, "options"));
    if (built.failure) {
      return {{"status", "build_error"}, {"message", *built.failure}, {"log", built.log}};
    }
    const std::vector<unsigned char> binary = built.program.getInfo<CL_PROGRAM_BINARIES>().at(0);
    return {{"status", "ok"},
            {"build_ms", stopwatch.milliseconds()},
            {"log", built.log},
            {"binary", std::string(binary.begin(), binary.end())}};
  }

  Json ceilings(const Json& request) const {
    const Ceilings measured =
        measure_ceilings(*session_, element_type_named(field<std::string>(request, "precision")));
    return {
        {"status", "ok"}, {"peak_gflops", measured.peak_gflops}, {"peak_gbps", measured.peak_gbps}};
  }

  Json measure(const Json& request) {
    const Design design = load_design(field<std::string>(request, "design"));
    if (design.hash != request["design_hash"]) {
      throw std::system_error(ESTALE, std::generic_category(),
                              design.folder.string() + " changed during the sweep; run it again");
    }
    open_case(field<std::string>(request, "case"));
    if (laid_out_.identity != layout_identity(design, case_)) {
      laid_out_ = {};
      laid_out_ = lay_out(design, case_);
    }
    const std::string binary = read_file(field<std::string>(request, "binary"));
    const cl::Program program = binary.empty()  // Some drivers give none out.
                                    ? session_->build(design.source, design.build_options).program
                                    : session_->load(binary, design.build_options);
    BoundDesign bound(*session_, design, program, case_, laid_out_.layout);
    Json fields = run_trial(bound, case_, laid_out_, trial_options(request));
    if (!design.layouts.empty()) {
      fields.update({{"layout_ms", laid_out_.time_ms}, {"layout_bytes", laid_out_.bytes}});
    }
    return fields;
  }

  void open_case(const fs::path& folder) {
    if (folder != case_folder_) {
      case_ = load_case(folder);
      case_folder_ = folder;
    }
  }

  TrialOptions trial_options(const Json& request) {
    const bool cold = request["cache"] == "cold";
    if (cold && !flusher_) {
      flusher_.emplace(*session_);
    }
    running_ = false;
    return {{field<int>(request, "samples"), field<double>(request, "budget_s"),
             field<double>(request, "best_ms")},
            cold ? &*flusher_ : nullptr,
            field<std::string>(request, "save"),
            [this](bool running) { report(running); }};
  }

  void report(bool running) {
    if (running != running_ || since_report_.seconds() >= heartbeat_s) {
      channel_.send({{"running", running}});
      running_ = running;
      since_report_ = {};
    }
  }

  const Channel& channel_;
  std::optional<Session> session_;
  std::optional<CacheFlusher> flusher_;
  fs::path case_folder_;
  Case case_;
  LaidOutCase laid_out_;
  bool running_ = false;
  Stopwatch since_report_;
};

/// Ends the worker and any compiler that it started. The host made it its group's leader.
[[noreturn]] void end_process_group() {
  ::kill(-::getpid(), SIGKILL);
  std::_Exit(1);
}

}  // namespace

void serve() {
  ::fcntl(Channel::worker_descriptor, F_SETFD, FD_CLOEXEC);
  const Channel channel{Descriptor(Channel::worker_descriptor)};
  const rlimit no_core_files{0, 0};
  ::setrlimit(RLIMIT_CORE, &no_core_files);
  std::signal(SIGTTOU, SIG_IGN);  // It writes to the terminal from a background group.
  set_driver_defaults();

  // However the host ends, its socket closes, also while a kernel hangs here.
  std::thread([&] {
    channel.wait_until_closed();
    end_process_group();
  }).detach();

  Server server(channel);
  while (const std::optional<Json> request = channel.receive()) {
    channel.send(server.answer(*request));
  }
  end_process_group();
}

}  // namespace clsweep
