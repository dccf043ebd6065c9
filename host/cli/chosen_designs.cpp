// SPDX-License-Identifier: BSD-3-Clause
#include "cli/chosen_designs.hpp"

#include <algorithm>
#include <iostream>
#include <set>

namespace clsweep {
namespace {

bool looks_like_design(const fs::path& folder) {
  return fs::exists(folder / "design.json") || fs::exists(folder / "kernel.cl");
}

std::vector<fs::path> design_folders_in(const fs::path& given) {
  if (looks_like_design(given)) {
    return {given};
  }
  const fs::path parent = fs::is_directory(given / "designs") ? given / "designs" : given;
  std::vector<fs::path> folders;
  if (fs::is_directory(parent)) {
    std::copy_if(fs::directory_iterator(parent), {}, std::back_inserter(folders),
                 [](const fs::directory_entry& entry) {
                   return looks_like_design(entry) && !fs::exists(entry.path() / "outdated");
                 });
  }
  if (folders.empty()) {
    refuse("{}: found {}, expected a design or a folder of designs, as `clsweep generate` makes",
           given.string(), fs::exists(given) ? "no design.json" : "no such folder");
  }
  std::sort(folders.begin(), folders.end());
  return folders;
}

template <typename Item, typename NameOf>
void keep_shard(std::vector<Item>& items, const DesignOptions& options, NameOf name_of) {
  std::set<std::string> names;
  std::ranges::transform(items, std::inserter(names, names.end()), name_of);
  std::size_t position = 0;
  std::erase_if(names, [&](const auto&) { return ++position % options.shards != options.shard; });
  std::erase_if(items, [&](const Item& item) { return !names.contains(name_of(item)); });
}

void require_one_study(const std::vector<Design>& designs) {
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

std::vector<fs::path> design_folders(const DesignOptions& options) {
  std::vector<fs::path> given = options.folders;
  for (std::string path; options.more_on_stdin && std::getline(std::cin, path, '\0');) {
    given.emplace_back(path);
  }
  std::vector<fs::path> folders;
  for (const fs::path& path : given) {
    std::ranges::copy(design_folders_in(path), std::back_inserter(folders));
  }
  return folders;
}

std::vector<fs::path> find_designs(const DesignOptions& options) {
  std::vector<fs::path> folders;
  for (const fs::path& folder : design_folders(options)) {
    if (fs::exists(folder / "design.json")) {
      folders.push_back(folder);
    } else {
      note("{}: found no design.json, so it is left out", folder.string());
    }
  }
  if (folders.empty()) {
    refuse("found no design");
  }
  keep_shard(folders, options, [](const fs::path& folder) { return folder.filename().string(); });
  return folders;
}

LoadedDesigns load_designs(const DesignOptions& options) {
  LoadedDesigns loaded;
  for (const fs::path& folder : design_folders(options)) {
    try {
      loaded.designs.push_back(load_design(folder));
    } catch (const Refusal& refusal) {
      note("error: {}", refusal.what());
      loaded.exit_status = ExitStatus::refused;
    }
  }
  require_one_study(loaded.designs);
  keep_shard(loaded.designs, options, [](const Design& design) { return design.name; });
  if (loaded.designs.empty()) {
    note("this shard has no design");
  }
  return loaded;
}

}  // namespace clsweep
