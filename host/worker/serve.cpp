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
#include "bench/reference.hpp"
#include "runtime/form.hpp"
#include "runtime/open_design.hpp"
#include "support/stopwatch.hpp"
#include "worker/channel.hpp"
#include "worker/requests.hpp"

namespace clsweep {
namespace {

Design design_in(const Entry& entry) {
  Design design = load_design(entry.design);
  if (design.hash != entry.design_hash) {
    throw SetUpFailure(design.folder.string() + " changed during the sweep; run it again");
  }
  return design;
}

Json failure(Status status, std::string message) {
  return Reply<Json>{{status, std::move(message)}};
}

/// Runs a task that precedes any contestant, so that no contestant is blamed for its failure.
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
  Json answer(const Json& message) {
    std::vector<std::unique_ptr<Contestant>> contestants;
    contestants_ = &contestants;
    try {
      using namespace request;
      return Reply<Json>{
          {},
          {},
          dispatch<ListDevices, FindLibrary, Open, Prepare, StartLibrary, Compile, BuildSimulation,
                   Probe, Measure, RunReference, TimeInRounds>(message)};
    } catch (const WrongResult& error) {
      Reply<Json> reply{{Status::wrong, error.what()}};
      if (error.error_ratio > 1 && std::isfinite(error.error_ratio)) {
        reply.outcome.error_ratio = error.error_ratio;
      }
      reply.at_fault =
          std::ranges::find(contestants, error.contestant, &std::unique_ptr<Contestant>::get) -
          contestants.begin();
      return reply;
    } catch (const Unsupported& error) {
      return failure(Status::unsupported, error.what());
    } catch (const std::bad_alloc&) {
      return failure(Status::unsupported, "it does not fit the free memory");
    } catch (const Refusal& error) {
      return failure(Status::build_error, error.what());
    } catch (const cl::Error& error) {
      const bool no_room = error.err() == CL_MEM_OBJECT_ALLOCATION_FAILURE;
      return failure(no_room ? Status::unsupported : Status::crash, describe(error));
    } catch (const SetUpFailure& error) {
      return Heartbeat{{}, {}, error.what()};
    } catch (const std::system_error& error) {
      return Heartbeat{{}, {}, error.what()};
    } catch (const std::exception& error) {
      return failure(Status::crash, error.what());
    }
  }

 private:
  template <typename... Requests>
  Json dispatch(const Json& message) {
    Json value;
    ((message["task"] == Requests::task ? void(value = serve(message.get<Requests>())) : void()),
     ...);
    return value;
  }

  static std::vector<DeviceInfo> serve(request::ListDevices /*asked*/) {
    set_driver_defaults();
    return list_devices();
  }

  static LibrarySetUp serve(const request::FindLibrary& asked) {
    return find_library(asked.name, asked.path, asked.folders);
  }

  Json serve(const request::Open& asked) {
    device_ = asked.device;
    if (device_.is_pocl() && device_.type == "cpu") {
      allow_calling_thread();
    }
    set_driver_defaults();
    if (!asked.without_opencl) {
      session_.emplace(device_);
    }
    return {};
  }

  Json serve(const request::Prepare& asked) {
    if (const std::pair folders(asked.workload.case_folder, asked.workload.answers);
        folders != case_folders_) {
      set_up("open the case", [&] {
        case_ = load_case(folders.first);
        if (!folders.second.empty()) {
          load_answers(folders.second, case_);
        }
      });
      case_folders_ = folders;
    }
    if (session_ && device_.is_gpu() && !shared_) {
      set_up("prepare the gate",
             [this] { shared_ = std::make_unique<DesignContestant::Shared>(*session_); });
    }
    // An FPGA's only caches are part of the design, and each launch starts them empty.
    is_cold_ = asked.workload.cache == "cold" && !device_.is_fpga();
    if (is_cold_ && !flusher_) {
      set_up("prepare a cold cache", [this] { flusher_.emplace(*session_); });
    }
    return {};
  }

  Json serve(const request::StartLibrary& asked) {
    start_library(asked.library, device_);
    return {};
  }

  Compiled serve(const request::Compile& asked) {
    const Stopwatch stopwatch;
    const BuiltProgram built = session_->build(asked.source, asked.options + parameters_option);
    if (built.failure) {
      return {built.log, built.failure, ""};
    }
    const std::vector<unsigned char> binary = built.program.getInfo<CL_PROGRAM_BINARIES>().at(0);
    return {built.log,
            {},
            {binary.begin(), binary.end()},
            stopwatch.milliseconds(),
            parameters_in(built.program)};
  }

  static Compiled serve(const request::BuildSimulation& asked) {
    const Stopwatch stopwatch;
    const auto [library, log] = build_simulation(design_in(asked.entry));
    return {log, library.empty() ? std::optional("the compiler failed") : std::nullopt, library,
            stopwatch.milliseconds()};
  }

  MeasuredCeilings serve(request::Probe /*asked*/) { return measure_ceilings(*session_); }

  Trial serve(const request::Measure& asked) {
    Contestant& contestant = load(asked.entry);
    return run_trial(contestant, sampler_options(), asked.stopping, asked.save_folder);
  }

  std::vector<std::string> serve(const request::RunReference& asked) {
    const Design design = design_in(asked.entry);
    lay_out_for(design);
    Case answered = case_;
    std::vector<std::string> doubts = answer_by_reference(answered, [&](const Case& trial,
                                                                        ValueKind kind) {
      auto reference = std::make_unique<DesignContestant>(
          *session_, design, programs_of(design, asked.entry.binary), trial, laid_out_, nullptr);
      reference->load(kind);
      reference->restore();
      channel_.send(Heartbeat{true});
      reference->apply(false);
      channel_.send(Heartbeat{false});
      return reference;
    });
    save_answers(asked.answers, answered);
    return doubts;
  }

  Rounds serve(const request::TimeInRounds& asked) {
    std::vector<Contestant*> finalists;
    RoundRules rules{asked.budget_s, asked.tie_margin, asked.by_host};
    const std::uint64_t room = session_->available_bytes() / 2;
    std::uint64_t bytes = 0;
    for (const Entry& entry : asked.entries) {
      bytes += finalists.emplace_back(&load(entry))->bytes();
      if (entry.library) {
        ++rules.libraries;
      } else if (bytes + finalists.back()->bytes() > room) {
        break;
      }
    }
    rules.on_turn = [this](std::size_t entry) { channel_.send(Heartbeat{running_, entry}); };
    return time_in_rounds(finalists, sampler_options(), rules);
  }

  /// The contestant lives until the request is answered.
  Contestant& load(const Entry& entry) {
    if (const std::optional<LibrarySetUp>& library = entry.library) {
      set_up("start " + library->name, [&] { start_library(*library, device_); });
      return *contestants_->emplace_back(
          contestant_for(*library, case_, device_, session_ ? &*session_ : nullptr));
    }
    const Design design = design_in(entry);
    lay_out_for(design);
    if (entry.calling_thread) {
      return *contestants_->emplace_back(on_calling_thread(design));
    }
    return *contestants_->emplace_back(std::make_unique<DesignContestant>(
        *session_, design, programs_of(design, entry.binary), case_, laid_out_, shared_.get()));
  }

  /// PoCL takes a binary only on the device that it was built for, so the design is built again.
  std::unique_ptr<Contestant> on_calling_thread(const Design& design) {
    if (!calling_thread_ && !(calling_thread_ = session_->on_calling_thread())) {
      throw Unsupported("the driver runs no kernel on the calling thread");
    }
    const BuiltProgram built =
        calling_thread_->build(design.source, build_options_for(design, device_));
    if (built.failure) {
      throw Unsupported(*built.failure);
    }
    return std::make_unique<DesignContestant>(*calling_thread_, design,
                                              Programs(*calling_thread_, design, built.program),
                                              case_, laid_out_, nullptr);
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

  /// Loading a program configures an FPGA, so the last program is kept for the next input.
  const Programs& programs_of(const Design& design, const fs::path& file) {
    if (std::exchange(program_file_, "") != file) {
      programs_ = {};  // XRT refuses a program while another exists.
      const std::string binary = read_file(file);
      const std::string options = build_options_for(design, device_);
      if (is_simulated(design, device_)) {
        programs_ = Programs(Simulation(binary));
      } else {  // Some drivers give out no binary.
        programs_ = Programs(*session_, design,
                             binary.empty() ? session_->build(design.source, options).program
                                            : session_->load(binary, options));
      }
    }
    program_file_ = file;
    return programs_;
  }

  SamplerOptions sampler_options() {
    running_ = false;
    return {is_cold_ ? &*flusher_ : nullptr, [this](bool running) { report(running); },
            device_.is_gpu()};
  }

  void report(bool running) {
    if (running != running_ || since_report_.seconds() >= Heartbeat::period_s) {
      channel_.send(Heartbeat{running});
      running_ = running;
      since_report_ = {};
    }
  }

  const Channel& channel_;
  DeviceInfo device_;
  std::optional<Session> session_;  ///< A CUDA library that runs alone has no session.
  std::optional<Session> calling_thread_;
  std::optional<CacheFlusher> flusher_;
  std::unique_ptr<DesignContestant::Shared> shared_;
  std::pair<fs::path, fs::path> case_folders_;
  Case case_;
  LaidOutCase laid_out_;
  fs::path program_file_;
  Programs programs_;
  std::vector<std::unique_ptr<Contestant>>* contestants_ = nullptr;
  bool is_cold_ = false;
  bool running_ = false;
  Stopwatch since_report_;
};

/// Ends the worker and any compiler that it started, which share the worker's process group.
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
  std::signal(SIGTTOU, SIG_IGN);  // The worker prints from a background process group.
  // A scheduler ends a job by signalling all its processes, which must not pass for a crash.
  std::signal(SIGTERM, SIG_IGN);
  set_library_defaults();

  // However the host ends, its socket closes, and this thread sees that even if a kernel hangs.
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
