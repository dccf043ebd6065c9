// SPDX-License-Identifier: BSD-3-Clause
#include "sweep/builds.hpp"

#include <atomic>
#include <future>
#include <mutex>
#include <sstream>

#include "cases/cache_folder.hpp"
#include "model/status.hpp"
#include "model/synthesis.hpp"
#include "runtime/form.hpp"
#include "support/hash.hpp"
#include "support/parallel.hpp"
#include "sweep/device_lock.hpp"
#include "sweep/progress.hpp"

namespace clsweep {
namespace {

/// The first error in a compiler's log, without the name of the compiler's temporary file.
std::optional<std::string> first_error(const std::string& log) {
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    if (line.find("error") == std::string::npos) {
      continue;
    }
    if (const std::size_t suffix = line.find(".cl:"); suffix != std::string::npos) {
      const std::size_t start = line.rfind(' ', suffix) + 1;  // 0 if there is no space.
      line.replace(start, suffix - start, "kernel");
    }
    return line.substr(0, 300);
  }
  return std::nullopt;
}

/// NVIDIA's compiler refuses such a kernel, which others build and then cannot launch.
bool exceeds_local_memory(const std::string& log) {
  return log.find("uses too much shared data") != std::string::npos;
}

/// The compiler only warns of it, and the design would be another than its name says.
std::optional<std::string> overridden_knob(const Design& design, const std::string& log) {
  for (const auto& knob : design.knobs.items()) {
    if (design.build_options.find(fmt::format("-D{}=", knob.key())) != std::string::npos &&
        log.find(fmt::format("'{}' macro redefined", knob.key())) != std::string::npos) {
      return knob.key();
    }
  }
  return std::nullopt;
}

/// The files of one design's build for one device.
class BuildFiles {
 public:
  BuildFiles(const Design& design, const DeviceInfo& device)
      : design_(design),
        device_(device),
        options_(build_options_for(design, device)),
        key_(hash_of(design.source_hash + options_ + device.fingerprint())),
        stem_(::access(design.folder.c_str(), W_OK) == 0
                  ? design.folder / "build" / design.target / device.fingerprint().substr(0, 8)
                  : cache_folder() / "builds" / key_) {}

  std::optional<Build> stored(const Settings& settings) const {
    const std::optional<Json> outcome = read_with_checksum(file(".json"));
    if (!outcome || outcome->at("key") != key_ || !settings.may_reuse(*outcome)) {
      return std::nullopt;
    }
    if (is_ok(*outcome) && (!fs::exists(file(".bin")) ||
                            outcome->at("binary_hash") != hash_of(read_file(file(".bin"))))) {
      note("{} is damaged and will be redone", file(".bin").string());
      return std::nullopt;
    }
    return build_from(*outcome);
  }

  Build make(Worker& worker, const Settings& settings) const {
    if (const auto reason = unmet_requirement(design_, device_)) {
      return {{{"status", Status::unsupported}, {"message", *reason}}, {}};
    }
    Json outcome = worker.ask({{"task", "build"},
                               {"device", device_},
                               {"source", design_.source},
                               {"options", options_}});
    const auto log = field_or<std::string>(outcome, "log", "");
    write_file(file(".log"), log.empty() ? log : log + '\n');
    if (is_ok(outcome)) {
      const auto binary = field<std::string>(outcome, "binary");
      write_file(file(".bin"), binary);
      outcome["binary_hash"] = hash_of(binary);
      if (const auto knob = overridden_knob(design_, log)) {
        outcome.update(outcome_of(
            Status::build_error,
            fmt::format("kernel.cl defines {0} itself, so the knob's value does not arrive; put "
                        "that definition between #ifndef {0} and #endif",
                        *knob)));
      }
    } else {
      require_disk_space(stem_.parent_path());
      if (const auto error = first_error(log)) {
        outcome["message"] = fmt::format("{} (see {})", *error, file(".log").string());
      }
      if (exceeds_local_memory(log)) {
        outcome["status"] = Status::unsupported;
      }
    }
    outcome.erase("log");
    outcome.erase("binary");
    outcome.update(settings.limit_fields());
    outcome["key"] = key_;
    write_with_checksum(file(".json"), outcome);
    return build_from(outcome);
  }

 private:
  fs::path file(const char* extension) const { return fs::absolute(stem_) += extension; }

  Build build_from(const Json& outcome) const {
    Build build{Synthesis(design_).area(), file(".bin")};
    build.parameters = field_or(outcome, "parameters", Json::object());
    for (const char* name : {"status", "message", "build_ms"}) {
      if (outcome.contains(name)) {
        build.outcome[name] = outcome[name];
      }
    }
    return build;
  }

  const Design& design_;
  const DeviceInfo& device_;
  std::string options_;
  std::string key_;
  fs::path stem_;
};

/// What the vendor's compiler settles: the binary for an FPGA, and on any device a design that does
/// not fit. Nothing where the driver is to build the source.
std::optional<Build> synthesized(const Design& design, const DeviceInfo& device) {
  const Synthesis synthesis(design);
  const auto rejected = [&](Json fields) {
    fields["synthesis"] = synthesis.state();
    return Build{fields, {}, synthesis.state()};
  };
  const char* stage = device.emulated ? "emulate" : "hardware";
  const bool takes_binary =
      !device.has_compiler() || (device.target() == design.target && synthesis.has_run(stage));
  Json outcome = synthesis.outcome().value_or(Json{{"status", Status::built}});
  if (status_of(outcome) == Status::unsupported ||
      (takes_binary && !device.emulated && status_of(outcome) != Status::built)) {
    return rejected(outcome);
  }
  if (!takes_binary) {
    return std::nullopt;
  }
  if (device.target() != design.target) {
    return rejected(
        {{"status", Status::unsupported},
         {"message", fmt::format("the design's target is {}, and the device takes binaries for {}",
                                 design.target, device.target())}});
  }
  try {
    const fs::path binary = synthesis.binary(stage);
    outcome.update({{"status", Status::ok}, {"binary_hash", synthesis.identity(stage)}});
    return Build{outcome, binary, synthesis.identity(stage)};
  } catch (const Refusal& error) {
    return rejected({{"status", Status::build_error}, {"message", error.what()}});
  }
}

std::size_t job_count(const Settings& settings, const DeviceInfo& device) {
  constexpr std::size_t most_on_a_gpu = 8;  // Each job's context takes some of the card's memory.
  if (settings.jobs > 0) {
    return settings.jobs;
  }
  return device.is_gpu() ? std::min(thread_count(), most_on_a_gpu) : thread_count();
}

std::string progress_line(const Design& design, const Json& outcome) {
  return is_ok(outcome)
             ? fmt::format("{}: built in {:.0f} ms", design.name,
                           field<double>(outcome, "build_ms"))
             : fmt::format("{}: {}: {}", design.name, field<std::string>(outcome, "status"),
                           field<std::string>(outcome, "message"));
}

}  // namespace

std::vector<Build> build_designs(const std::vector<Design>& designs, const DeviceInfo& device,
                                 const Settings& settings, Worker& first_worker) {
  std::vector<Build> builds(designs.size());
  std::vector<std::size_t> missing;
  for (std::size_t index = 0; index < designs.size(); ++index) {
    if (designs[index].library) {
      const auto reason = unmet_requirement(designs[index], device);
      builds[index].outcome =
          reason ? outcome_of(Status::unsupported, *reason) : Json{{"status", Status::ok}};
    } else if (auto settled = synthesized(designs[index], device)) {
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
  std::atomic<std::size_t> next = 0;
  const auto build = [&](std::size_t index, Worker& worker) {
    builds[index] = BuildFiles(designs[index], device).make(worker, settings);
    const Json& outcome = builds[index].outcome;
    const std::lock_guard lock(progress_mutex);
    progress.advance(progress_line(designs[index], outcome), !is_ok(outcome));
  };
  const auto work = [&](Worker& worker) {
    try {
      for (std::size_t place = next++; place < missing.size(); place = next++) {
        build(missing[place], worker);
      }
    } catch (const SetUpFailure&) {
      // A card in exclusive mode admits one job. What the others took is built below.
    }
  };
  std::vector<std::future<void>> jobs;
  while (jobs.size() + 1 < std::min(job_count(settings, device), missing.size())) {
    jobs.push_back(std::async(std::launch::async, [&] {
      Worker worker(settings.limits);
      work(worker);
    }));
  }
  work(first_worker);
  for (std::future<void>& job : jobs) {
    job.get();
  }
  for (const std::size_t index : missing) {
    if (builds[index].outcome.is_null()) {
      build(index, first_worker);
    }
  }
  return builds;
}

}  // namespace clsweep
