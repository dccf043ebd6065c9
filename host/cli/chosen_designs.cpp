// SPDX-License-Identifier: BSD-3-Clause
#include "cli/chosen_designs.hpp"

#include <iostream>
#include <set>

namespace clsweep {
namespace {

void require_comparable(const std::vector<Design>& designs) {
  if (designs.empty()) {
    refuse("found no design to run");
  }
  std::set<std::string> names;
  for (const Design& design : designs) {
    if (design.operation != designs.front().operation) {
      refuse("found designs of both {} and {}, expected one operation", design.operation,
             designs.front().operation);
    }
    if (!names.insert(design.name).second) {
      refuse("found two designs named {}, whose rows could not be told apart", design.name);
    }
  }
}

}  // namespace

std::vector<fs::path> named_designs(const DesignOptions& options) {
  std::vector<fs::path> given = options.folders;
  for (std::string path; options.more_on_stdin && std::getline(std::cin, path, '\0');) {
    given.emplace_back(path);
  }
  return design_folders(given);
}

LoadedDesigns load_designs(const DesignOptions& options) {
  LoadedDesigns loaded;
  const std::vector<fs::path> named = named_designs(options);
  const std::vector<fs::path> chosen = options.shard.of(named);
  if (chosen.empty() && !named.empty()) {
    note("this shard has no design");
    return loaded;
  }
  for (const fs::path& folder : chosen) {
    try {
      loaded.designs.push_back(load_design(folder));
    } catch (const Refusal& refusal) {
      note("error: {}", refusal.what());
      loaded.exit_status = ExitStatus::refused;
    }
  }
  require_comparable(loaded.designs);
  return loaded;
}

}  // namespace clsweep
