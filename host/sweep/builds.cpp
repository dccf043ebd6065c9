// SPDX-License-Identifier: BSD-3-Clause
#include "sweep/builds.hpp"

#include <atomic>
#include <future>
#include <mutex>
#include <set>
#include <sstream>

#include "cases/cache_folder.hpp"
#include "model/parameters.hpp"
#include "model/synthesis.hpp"
#include "runtime/form.hpp"
#include "runtime/simulation.hpp"
#include "support/hash.hpp"
#include "support/parallel.hpp"
#include "sweep/device_lock.hpp"
#include "sweep/progress.hpp"

namespace clsweep {
namespace {

/// Finds the first error in a compiler's log, and replaces the name of the temporary source file.
std::optional<std::string> first_error(const std::string& log) {
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    if (line.find("error") == std::string::npos) {
      continue;
    }
    if (const std::size_t suffix = line.find(".cl:"); suffix != std::string::npos) {
      const std::size_t start = line.rfind(' ', suffix) + 1;  // npos + 1 is 0.
      line.replace(start, suffix - start, "kernel");
    }
    return line.substr(0, 300);
  }
  return std::nullopt;
}

/// NVIDIA's compiler refuses a kernel with too much local memory. Other drivers fail at the launch.
bool exceeds_local_memory(const std::string& log) {
  return log.find("uses too much shared data") != std::string::npos;
}

/// Finds a knob that the source redefines, so that the design would not be what its name says.
std::optional<std::string> overridden_knob(const Design& design, const std::string& log) {
  for (const auto& knob : design.knobs.items()) {
    if (design.build_options.find(fmt::format("-D{}=", knob.key())) != std::string::npos &&
        log.find(fmt::format("'{}' macro redefined", knob.key())) != std::string::npos) {
      return knob.key();
    }
  }
  return std::nullopt;
}

using clsweep::from_json;
using clsweep::to_json;

struct StoredBuild {
  std::string key;
  Status status = Status::ok;
  std::optional<std::string> message;
  std::optional<double> build_ms;
  std::string binary_hash;
  Json parameters = Json::object();
  double timeout_s = 0;
  double build_timeout_s = 0;
  CLSWEEP_FIELDS(key, status, message, build_ms, binary_hash, parameters, timeout_s,
                 build_timeout_s)
};

/// The files of one design's build for one device.
class BuildFiles {
 public:
  BuildFiles(const Design& design, const DeviceInfo& device)
      : design_(design),
        device_(device_running(design, device)),
        options_(build_options_for(design, device_)),
        key_(hash_of((is_simulated(design, device) ? design.hash : design.source_hash) + options_ +
                     device_.fingerprint())),
        stem_(::access(design.folder.c_str(), W_OK) == 0
                  ? design.folder / "build" / design.target / device_.fingerprint().substr(0, 8)
                  : cache_folder() / "builds" / key_) {}

  std::optional<Build> stored(const Settings& settings) const {
    const StoredBuild found = read_with_checksum(file(".json")).value_or(Json());
    if (found.key != key_ ||
        !settings.may_reuse({found.status}, {found.build_timeout_s, found.timeout_s})) {
      return std::nullopt;
    }
    if (found.status == Status::ok &&
        (!fs::exists(file(".bin")) || found.binary_hash != hash_of(read_file(file(".bin"))))) {
      note("{} is damaged and will be redone", file(".bin").string());
      return std::nullopt;
    }
    return build_from(found);
  }

  Build make(Worker& worker, const Settings& settings) const {
    if (const auto reason = unmet_requirement(design_, device_)) {
      return {{Status::unsupported, *reason}};
    }
    const Reply<Compiled> reply = design_.is_hls()
                                      ? worker.ask(request::BuildSimulation{entry_for(design_, {})})
                                      : worker.ask(request::Compile{design_.source, options_});
    const Compiled& compiled = reply.value;
    write_file(file(".log"), compiled.log.empty() ? "" : compiled.log + '\n');
    Outcome outcome =
        compiled.failure ? Outcome{Status::build_error, compiled.failure} : reply.outcome;
    std::optional<double> build_ms;
    if (outcome.is_ok()) {
      write_file(file(".bin"), compiled.binary);
      build_ms = compiled.build_ms;
      if (const auto knob = overridden_knob(design_, compiled.log)) {
        outcome = {
            Status::build_error,
            fmt::format("kernel.cl defines {0} itself, so the knob's value does not arrive; put "
                        "that definition between #ifndef {0} and #endif",
                        *knob)};
      }
    } else {
      require_disk_space(stem_.parent_path());
      if (const auto error = first_error(compiled.log)) {
        outcome.message = fmt::format("{} (see {})", *error, file(".log").string());
      }
      outcome.status = exceeds_local_memory(compiled.log) ? Status::unsupported : outcome.status;
    }
    const StoredBuild made{key_,
                           outcome.status,
                           outcome.message,
                           build_ms,
                           hash_of(compiled.binary),
                           compiled.parameters,
                           settings.limits.run_s,
                           settings.limits.build_s};
    write_with_checksum(file(".json"), made);
    return build_from(made);
  }

 private:
  fs::path file(const char* extension) const { return fs::absolute(stem_) += extension; }

  Build build_from(const StoredBuild& stored) const {
    return {{stored.status, stored.message},
            {stored.build_ms, {}, {}},
            Synthesis(design_).area(),
            file(".bin"),
            stored.parameters};
  }

  const Design& design_;
  DeviceInfo device_;
  std::string options_;
  std::string key_;
  fs::path stem_;
};

/// Gives the build if the vendor's compiler decides it: the binary for an FPGA, or a failure for a
/// design that does not fit. Otherwise the driver must build the source.
std::optional<Build> synthesized(const Design& design, const DeviceInfo& device) {
  const Synthesis synthesis(design);
  const std::optional<Manifest> furthest = synthesis.furthest();
  const auto build_ms = furthest ? std::optional(furthest->build_ms) : std::nullopt;
  const Status status = furthest ? furthest->status : Status::built;
  const char* stage = device.emulated ? "emulate" : "hardware";
  const bool takes_binary =
      !device.has_compiler() || (device.target() == design.target && synthesis.has_run(stage));
  if (furthest && (status == Status::unsupported ||
                   (takes_binary && !device.emulated && status != Status::built))) {
    return Build{furthest->outcome(), {build_ms, {}, synthesis.state()}, synthesis.area()};
  }
  if (!takes_binary) {
    return std::nullopt;
  }
  const BuildFacts without_binary{{}, {}, synthesis.state()};
  if (device.target() != design.target) {
    return Build{{Status::unsupported,
                  fmt::format("the design's target is {}, and the device takes binaries for {}",
                              design.target, device.target())},
                 without_binary};
  }
  try {
    const fs::path binary = synthesis.binary(stage);
    return Build{{Status::ok, furthest.value_or(Manifest()).outcome().message},
                 {build_ms, synthesis.identity(stage), {}},
                 synthesis.area(),
                 binary};
  } catch (const Refusal& error) {
    return Build{{Status::build_error, error.what()}, without_binary};
  }
}

std::size_t job_count(const Settings& settings, const DeviceInfo& device) {
  constexpr std::size_t most_on_a_gpu = 8;  // Each job's context takes some of the card's memory.
  if (settings.jobs > 0) {
    return settings.jobs;
  }
  return device.is_gpu() ? std::min(thread_count(), most_on_a_gpu) : thread_count();
}

std::string progress_line(const Design& design, const Build& build) {
  return build.outcome.is_ok()
             ? fmt::format("{}: built in {:.0f} ms", design.name, build.facts.build_ms.value_or(0))
             : fmt::format("{}: {}: {}", design.name, name_of(build.outcome.status),
                           build.outcome.cause());
}

}  // namespace

std::vector<Build> build_designs(const std::vector<Design>& designs, const Settings& settings,
                                 Worker& first_worker) {
  const DeviceInfo& device = first_worker.device();
  std::vector<Build> builds(designs.size());
  std::vector<std::size_t> missing;
  for (std::size_t index = 0; index < designs.size(); ++index) {
    if (designs[index].library) {
      const auto reason = unmet_requirement(designs[index], device);
      builds[index].outcome = {reason ? Status::unsupported : Status::ok, reason};
    } else if (auto settled = synthesized(designs[index], device_running(designs[index], device))) {
      builds[index] = std::move(*settled);
    } else if (auto stored = BuildFiles(designs[index], device).stored(settings)) {
      builds[index] = std::move(*stored);
    } else {
      missing.push_back(index);
    }
  }
  if (missing.empty()) {
    return builds;
  }

  const FileLock cpu_lock = lock_for_cpu_work();
  Progress progress("build", missing.size());
  std::mutex progress_mutex;
  std::set<std::size_t> unbuilt(missing.begin(), missing.end());
  std::atomic<std::size_t> next = 0;
  const auto build = [&](std::size_t index, Worker& worker) {
    builds[index] = BuildFiles(designs[index], device).make(worker, settings);
    const std::lock_guard lock(progress_mutex);
    unbuilt.erase(index);
    progress.advance(progress_line(designs[index], builds[index]), !builds[index].outcome.is_ok());
  };
  const auto work = [&](Worker& worker) {
    try {
      for (std::size_t place = next++; place < missing.size(); place = next++) {
        build(missing[place], worker);
      }
    } catch (const SetUpFailure&) {
      // A card in exclusive mode admits one job. The designs of the refused jobs are built below.
    }
  };
  std::vector<std::future<void>> jobs;
  while (jobs.size() + 1 < std::min(job_count(settings, device), missing.size())) {
    jobs.push_back(std::async(std::launch::async, [&] {
      Worker worker(settings.limits, device);
      work(worker);
    }));
  }
  work(first_worker);
  for (std::future<void>& job : jobs) {
    job.get();
  }
  while (!unbuilt.empty()) {
    build(*unbuilt.begin(), first_worker);
  }
  return builds;
}

Outcome outcome_on(const Case& test_case, const Design& design, const Build& build) {
  try {
    if (const auto reason = unsuitability(design, test_case.dimensions, test_case.real.operands)) {
      return {Status::unsupported, reason};
    }
  } catch (const Refusal& refusal) {
    return {Status::build_error, refusal.what()};
  }
  const std::optional<std::string> unfit = unfit_argument(design, test_case, build.parameters);
  return unfit ? Outcome{Status::build_error, unfit} : build.outcome;
}

Entry entry_for(const Design& design, const Build& build) {
  return {design.library, design.folder, design.hash, build.binary};
}

}  // namespace clsweep
