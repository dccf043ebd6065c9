// SPDX-License-Identifier: BSD-3-Clause
#include "sweep/libraries.hpp"

#include "baselines/baselines.hpp"

namespace clsweep {
namespace {

Json try_start(const LibrarySetUp& library, const DeviceInfo& device, Worker& worker) {
  if (!needs_start(library.name, device)) {
    return {{"status", Status::ok}};
  }
  return worker.ask({{"task", "start"},
                     {"device", device},
                     {"library", library},
                     {"without_opencl", library.runs_alone}});
}

/// Finds the library and starts it. Refuses with the reason.
LibrarySetUp started(const std::string& name, const std::string& path, const DeviceInfo& device,
                     const Settings& settings, Worker& worker) {
  const Json found = worker.ask(
      {{"task", "library"}, {"name", name}, {"path", path}, {"folders", settings.library_folders}});
  if (!is_ok(found)) {
    refuse("{}", field<std::string>(found, "message"));
  }
  LibrarySetUp library{name, "", found["library"]["file"], found["library"]["version"]};
  const Json beside = try_start(library, device, worker);
  // A card in exclusive compute mode takes one context at a time. A cold cache needs OpenCL's.
  library.runs_alone = !is_ok(beside);
  if (library.runs_alone &&
      (settings.cache == "cold" || !is_ok(try_start(library, device, worker)))) {
    refuse("{} does not start: {}", library.file, field<std::string>(beside, "message"));
  }
  note("{}: {} ({})", name, library.file, library.version);
  if (library.runs_alone) {
    note("{} starts only while it has the card to itself, so it is in no final: {}", name,
         field<std::string>(beside, "message"));
  }
  return library;
}

}  // namespace

bool runs_beside_designs(const LibrarySetUp& library, const DeviceInfo& device, Worker& worker) {
  return !library.runs_alone && is_ok(try_start(library, device, worker));
}

std::vector<Design> find_baselines(const std::string& operation,
                                   const std::set<ElementType>& precisions,
                                   const DeviceInfo& device, const Settings& settings,
                                   Worker& worker) {
  std::map<std::string, std::string> wanted = settings.baselines;
  if (wanted.erase("all") > 0) {
    std::ranges::for_each(library_names(),
                          [&](const std::string& name) { wanted.try_emplace(name); });
  }
  std::vector<Design> found;
  for (const auto& [name, path] : wanted) {
    const bool named = settings.baselines.contains(name);
    const std::vector<std::string> set_ups = set_ups_of(name, operation, device);
    if (set_ups.empty()) {
      if (named) {
        note("{} is left out, since it has no {} for {}", name, operation, device.name);
      }
      continue;
    }
    try {
      LibrarySetUp library = started(name, path, device, settings, worker);
      for (const ElementType precision : precisions) {
        for (const std::string& set_up : set_ups) {
          library.set_up = set_up;
          found.push_back(design_of(library, operation, precision));
        }
      }
    } catch (const Refusal& refusal) {
      if (named) {
        refuse("--baseline {}: {}", name, refusal.what());
      }
      note("{} is left out: {}", name, refusal.what());
    }
  }
  return found;
}

}  // namespace clsweep
