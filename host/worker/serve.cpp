// SPDX-License-Identifier: BSD-3-Clause
#include "worker/serve.hpp"

#include <fcntl.h>
#include <sys/resource.h>

#include <cmath>
#include <csignal>
#include <thread>

#include "baselines/baselines.hpp"
#include "bench/design_contestant.hpp"
#include "bench/probes.hpp"
#include "bench/rounds.hpp"
#include "bench/trial.hpp"
#include "model/status.hpp"
#include "runtime/form.hpp"
#include "runtime/open_design.hpp"
#include "support/stopwatch.hpp"
#include "worker/channel.hpp"

namespace clsweep {
namespace {

/// A message per sample would wake the host while short kernels are being timed.
constexpr double heartbeat_s = 0.1;

Design design_in(const Json& entry) {
  Design design = load_design(field<std::string>(entry, "design"));
  if (design.hash != entry["design_hash"]) {
    throw std::system_error(ESTALE, std::generic_category(),
                            design.folder.string() + " changed during the sweep; run it again");
  }
  return design;
}

Json outcome_for(const WrongResult& error) {
  Json fields = outcome_of(Status::wrong, error.what());
  if (error.error_ratio > 1 && std::isfinite(error.error_ratio)) {
    fields["error_ratio"] = error.error_ratio;
  }
  return fields;
}

/// Does work that comes before any contestant's, so that its failure is not a contestant's.
template <typename Task>
void set_up(std::string_view what, Task task) {
  try {
    task();
  } catch (const cl::Error& error) {
    throw SetUpFailure(fmt::format("cannot {}: {}", what, describe(error)));
  } catch (const std::runtime_error& error) {
    throw SetUpFailure(fmt::format("cannot {}: {}", what, error.what()));
  }
}

class Server {
 public:
  explicit Server(const Channel& channel) : channel_(channel) {}

  /// Here, and nowhere else, exceptions become a status.
  Json answer(const Json& request) {
    try {
      return dispatch(request);
    } catch (const WrongResult& error) {
      return outcome_for(error);
    } catch (const Unsupported& error) {
      return outcome_of(Status::unsupported, error.what());
    } catch (const std::bad_alloc&) {
      return outcome_of(Status::unsupported, "it does not fit the free memory");
    } catch (const Refusal& error) {
      return outcome_of(Status::build_error, error.what());
    } catch (const cl::Error& error) {
      const bool no_room = error.err() == CL_MEM_OBJECT_ALLOCATION_FAILURE;
      return outcome_of(no_room ? Status::unsupported : Status::crash, describe(error));
    } catch (const SetUpFailure& error) {
      return {{"fatal", error.what()}};
    } catch (const std::system_error& error) {
      return {{"fatal", error.what()}};
    } catch (const std::exception& error) {
      return outcome_of(Status::crash, error.what());
    }
  }

 private:
  Json dispatch(const Json& request) {
    const auto task = field<std::string>(request, "task");
    if (task == "devices") {
      return {{"status", Status::ok}, {"devices", list_devices()}};
    }
    if (task == "library") {
      return {{"status", Status::ok},
              {"library", find_library(request["name"], field<std::string>(request, "path"),
                                       field<std::vector<fs::path>>(request, "folders"))}};
    }
    if (task == "open") {
      device_ = field<DeviceInfo>(request, "device");
      if (!field<bool>(request, "without_opencl")) {
        session_.emplace(device_);
      }
      return {{"status", Status::ok}};
    }
    if (task == "start") {
      start_library(field<LibrarySetUp>(request, "library"), device_);
      return {{"status", Status::ok}};
    }
    if (task == "build") {
      return build(request);
    }
    if (task == "ceilings") {
      return {{"status", Status::ok}, {"ceilings", measure_ceilings(*session_)}};
    }
    if (task == "prepare") {
      prepare(request);
      return {{"status", Status::ok}};
    }
    return task == "rounds" ? time_finalists(request) : measure(request);
  }

  Json build(const Json& request) const {
    const Stopwatch stopwatch;
    const BuiltProgram built =
        session_->build(field<std::string>(request, "source"),
                        field<std::string>(request, "options") + parameters_option);
    if (built.failure) {
      return {{"status", Status::build_error}, {"message", *built.failure}, {"log", built.log}};
    }
    const std::vector<unsigned char> binary = built.program.getInfo<CL_PROGRAM_BINARIES>().at(0);
    return {{"status", Status::ok},
            {"build_ms", stopwatch.milliseconds()},
            {"log", built.log},
            {"parameters", parameters_in(built.program)},
            {"binary", std::string(binary.begin(), binary.end())}};
  }

  Json measure(const Json& request) {
    const std::unique_ptr<Contestant> contestant = contestant_in(request);
    const StoppingRule stopping{field<int>(request, "samples"), field<double>(request, "budget_s"),
                                field<double>(request, "best_ms")};
    Json fields = run_trial(*contestant, sampler_options(request), stopping,
                            field<std::string>(request, "save"));
    fields.update(contestant->facts());
    return fields;
  }

  /// Loads the libraries, which come first, and then designs in order until they fill half of the
  /// device's memory.
  Json time_finalists(const Json& request) {
    std::vector<std::unique_ptr<Contestant>> loaded;
    std::vector<Contestant*> finalists;
    RoundRules rules{field<double>(request, "budget_s"), field<double>(request, "tie_margin")};
    const std::uint64_t room = session_->available_bytes() / 2;
    std::uint64_t bytes = 0;
    for (const Json& entry : request["entries"]) {
      finalists.push_back(loaded.emplace_back(contestant_in(entry)).get());
      bytes += finalists.back()->bytes();
      if (entry.contains("library")) {
        ++rules.libraries;
      } else if (bytes + finalists.back()->bytes() > room) {
        break;
      }
    }
    rules.on_turn = [this](std::size_t entry) {
      channel_.send({{"running", running_}, {"entry", entry}});
    };
    try {
      const Rounds rounds = time_in_rounds(finalists, sampler_options(request), rules);
      return {{"status", Status::ok}, {"turns_ms", rounds.device_ms}, {"wall_ms", rounds.wall_ms}};
    } catch (const WrongResult& error) {
      Json outcome = outcome_for(error);
      outcome["entry"] = std::ranges::find(finalists, error.contestant) - finalists.begin();
      return outcome;
    }
  }

  std::unique_ptr<Contestant> contestant_in(const Json& entry) {
    if (entry.contains("library")) {
      const auto library = field<LibrarySetUp>(entry, "library");
      set_up("start " + library.name, [&] { start_library(library, device_); });
      return contestant_for(library, case_, device_, session_ ? &*session_ : nullptr);
    }
    const Design design = design_in(entry);
    lay_out_for(design);
    return std::make_unique<DesignContestant>(*session_, design, program_of(design, entry), case_,
                                              laid_out_, shared_.get());
  }

  void prepare(const Json& request) {
    if (const auto folder = field<fs::path>(request, "case"); folder != case_folder_) {
      set_up("open the case", [&] { case_ = load_case(folder); });
      case_folder_ = folder;
    }
    if (session_ && device_.is_gpu() && !shared_) {
      set_up("prepare the gate",
             [this] { shared_ = std::make_unique<DesignContestant::Shared>(*session_); });
    }
    if (is_cold(request) && !flusher_) {
      set_up("prepare a cold cache", [this] { flusher_.emplace(*session_); });
    }
  }

  /// An FPGA has no cache but those that its design builds, which each launch starts empty.
  bool is_cold(const Json& request) const {
    return request["cache"] == "cold" && !device_.is_fpga();
  }

  void lay_out_for(const Design& design) {
    if (laid_out_.identity != layout_identity(design, case_)) {
      if (shared_) {
        shared_->copies.keep_only(
            {&case_.real.operands, &case_.exact.operands, &case_.mixed.operands});
      }
      laid_out_ = {};
      laid_out_ = lay_out(design, case_);
    }
  }

  /// Loading a program configures an FPGA, so the last one is kept for the next input.
  const cl::Program& program_of(const Design& design, const Json& entry) {
    const auto file = field<std::string>(entry, "binary");
    if (std::exchange(program_file_, "") != file) {
      program_ = cl::Program();  // XRT refuses a program while another exists.
      const std::string binary = read_file(file);
      const std::string options = build_options_for(design, device_);
      program_ = binary.empty()  // Some drivers give none out.
                     ? session_->build(design.source, options).program
                     : session_->load(binary, options);
    }
    program_file_ = file;
    return program_;
  }

  SamplerOptions sampler_options(const Json& request) {
    running_ = false;
    return {is_cold(request) ? &*flusher_ : nullptr, [this](bool running) { report(running); },
            device_.is_gpu()};
  }

  void report(bool running) {
    if (running != running_ || since_report_.seconds() >= heartbeat_s) {
      channel_.send({{"running", running}});
      running_ = running;
      since_report_ = {};
    }
  }

  const Channel& channel_;
  DeviceInfo device_;
  std::optional<Session> session_;  ///< None while a CUDA library needs the card for itself.
  std::optional<CacheFlusher> flusher_;
  std::unique_ptr<DesignContestant::Shared> shared_;
  fs::path case_folder_;
  Case case_;
  LaidOutCase laid_out_;
  std::string program_file_;
  cl::Program program_;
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
  // A scheduler ends a job by signalling all its processes. That must not pass for a crash.
  std::signal(SIGTERM, SIG_IGN);
  set_driver_defaults();
  set_library_defaults();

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
