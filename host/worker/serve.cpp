// SPDX-License-Identifier: BSD-3-Clause
#include "worker/serve.hpp"

#include <fcntl.h>
#include <sys/resource.h>

#include <csignal>
#include <thread>

#include "design/form.hpp"
#include "support/stopwatch.hpp"
#include "worker/channel.hpp"
#include "worker/racing.hpp"

namespace clsweep {
namespace {

/// A message per sample would wake the host while short kernels are being timed.
constexpr double heartbeat_s = 0.1;

Json outcome(std::string_view status, std::string_view message) {
  return {{"status", status}, {"message", message}};
}

Design design_in(const Json& entry) {
  Design design = load_design(field<std::string>(entry, "design"));
  if (design.hash != entry["design_hash"]) {
    throw std::system_error(ESTALE, std::generic_category(),
                            design.folder.string() + " changed during the sweep; run it again");
  }
  return design;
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
      copies_.emplace(*session_);
    }
    if (task == "build") {
      return build(request);
    }
    if (task == "ceilings") {
      return ceilings(request);
    }
    open_case(field<std::string>(request, "case"));
    return task == "race" ? hold_race(request) : measure(request);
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
    return {{"status", "ok"},
            {"peak_gflops", measured.peak_gflops},
            {"peak_gbps", measured.peak_gbps},
            {"matrix_gflops", measured.matrix_gflops},
            {"cache_bytes", measured.cache_bytes}};
  }

  Json measure(const Json& request) {
    const Design design = design_in(request);
    lay_out_for(design);
    BoundDesign bound(*session_, design, program_of(design, request), case_, laid_out_.layout);
    TrialOptions options = trial_options(request);
    options.copies = copies_beside(bound);
    options.stopping.samples = field<int>(request, "samples");
    options.stopping.best_ms = field<double>(request, "best_ms");
    options.save_folder = field<std::string>(request, "save");
    Json fields = run_trial(bound, case_, laid_out_, options);
    fields["launch"] = bound.description();
    if (!design.layouts.empty()) {
      fields.update({{"layout_ms", laid_out_.time_ms}, {"layout_bytes", laid_out_.bytes}});
    }
    return fields;
  }

  /// Of as many entries, from the first on, as fit half of the device's memory together.
  Json hold_race(const Json& request) {
    std::deque<BoundDesign> designs;
    std::uint64_t bytes = 0;
    for (const Json& entry : request["entries"]) {
      const Design design = design_in(entry);
      lay_out_for(design);
      designs.emplace_back(*session_, design, program_of(design, entry), case_, laid_out_.layout);
      designs.back().load(case_.real, laid_out_.real, copies_beside(designs.back()));
      bytes += designs.back().bytes();
      if (bytes + designs.back().bytes() > session_->available_bytes() / 2) {
        break;
      }
    }
    const Turns turns =
        race(designs, case_.real, trial_options(request), field<double>(request, "tie_margin"));
    return {{"status", "ok"}, {"turns_ms", turns}};
  }

  /// They hold both value sets, and may take a quarter of the memory.
  DeviceCopies* copies_beside(const BoundDesign& design) {
    if (session_->info().is_gpu() &&
        copies_->bytes() + 2 * design.bytes() <= session_->available_bytes() / 4) {
      return &*copies_;
    }
    copies_->clear();
    return nullptr;
  }

  void open_case(const fs::path& folder) {
    if (folder != case_folder_) {
      copies_->clear();
      case_ = load_case(folder);
      case_folder_ = folder;
    }
  }

  void lay_out_for(const Design& design) {
    if (laid_out_.identity != layout_identity(design, case_)) {
      for (const Arrays* arrays : {&laid_out_.layout.tables, &laid_out_.real, &laid_out_.exact}) {
        for (const auto& [name, array] : *arrays) {
          copies_->forget(array);
        }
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
      const std::string options = build_options_for(design, session_->info());
      program_ = binary.empty()  // Some drivers give none out.
                     ? session_->build(design.source, options).program
                     : session_->load(binary, options);
    }
    program_file_ = file;
    return program_;
  }

  TrialOptions trial_options(const Json& request) {
    // An FPGA has no cache but those that its design builds, which each launch starts empty.
    const bool cold = request["cache"] == "cold" && !session_->info().is_fpga();
    if (cold && !flusher_) {
      flusher_.emplace(*session_);
    }
    if (session_->info().is_gpu() && !gate_) {
      gate_.emplace(*session_);
    }
    running_ = false;
    return {{0, field<double>(request, "budget_s"), 0},
            cold ? &*flusher_ : nullptr,
            {},
            [this](bool running) { report(running); },
            gate_ ? &*gate_ : nullptr};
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
  std::optional<Gate> gate_;
  std::optional<DeviceCopies> copies_;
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
