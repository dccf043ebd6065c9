// SPDX-License-Identifier: BSD-3-Clause
#include "sweep/libraries.hpp"

#include "baselines/baselines.hpp"

namespace clsweep {
namespace {

Outcome try_start(const LibrarySetUp& library, Worker& worker) {
  return needs_start(library.name, worker.device())
             ? worker.ask(request::StartLibrary{library}).outcome
             : Outcome();
}

/// Refuses, with the reason, a library that is missing or does not start.
LibrarySetUp find_and_start(const std::string& name, const std::string& path,
                            const Settings& settings, Worker& worker) {
  auto [found, at_fault, library] =
      worker.ask(request::FindLibrary{name, path, settings.library_folders});
  if (!found.is_ok()) {
    refuse("{}", found.cause());
  }
  const Outcome beside = try_start(library, worker);
  // A card in exclusive compute mode takes one context, and flushing the cache needs OpenCL's.
  library.runs_alone = !beside.is_ok();
  if (library.runs_alone && (settings.cache == "cold" || !try_start(library, worker).is_ok())) {
    refuse("{} does not start: {}", library.file, beside.cause());
  }
  note("{}: {} ({})", name, library.file, library.version);
  if (library.runs_alone) {
    note("{} starts only while it has the card to itself, so it is in no final: {}", name,
         beside.cause());
  }
  return library;
}

}  // namespace

bool runs_beside_designs(const LibrarySetUp& library, Worker& worker) {
  return !library.runs_alone && try_start(library, worker).is_ok();
}

std::vector<Design> find_baselines(const std::string& operation,
                                   const std::set<ElementType>& precisions,
                                   const Settings& settings, Worker& worker) {
  const DeviceInfo& device = worker.device();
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
      LibrarySetUp library = find_and_start(name, path, settings, worker);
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
