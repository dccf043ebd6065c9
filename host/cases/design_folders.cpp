// SPDX-License-Identifier: BSD-3-Clause
#include "cases/design_folders.hpp"

#include <algorithm>
#include <set>

#include "cases/flag_values.hpp"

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
                 looks_like_design);
  }
  if (folders.empty()) {
    refuse("{}: found {}, expected a design or a folder of designs, as `clsweep generate` makes",
           given.string(), fs::exists(given) ? "no design.json" : "no such folder");
  }
  std::erase_if(folders, [](const fs::path& folder) { return fs::exists(folder / "outdated"); });
  if (folders.empty()) {
    refuse("{}: found only designs whose operation has changed; sweep it again", given.string());
  }
  std::sort(folders.begin(), folders.end());
  return folders;
}

fs::path name_of_folder(const fs::path& folder) {
  return (fs::absolute(folder) / "").lexically_normal().parent_path().filename();
}

}  // namespace

Shard Shard::parse(const std::string& text) {
  const std::size_t slash = std::min(text.find('/'), text.size());
  const auto index = whole_number<std::size_t>("--shard", text.substr(0, slash));
  const auto shards =
      slash < text.size() ? whole_number<std::size_t>("--shard", text.substr(slash + 1)) : 0;
  if (shards == 0 || index > shards) {
    refuse("--shard: found '{}', expected I/N with I from 1 to N", text);
  }
  return {index % shards, shards};
}

std::vector<fs::path> Shard::of(std::vector<fs::path> designs) const {
  std::set<std::string> names;
  std::ranges::transform(designs, std::inserter(names, names.end()), name_of_folder);
  std::size_t position = 0;
  std::erase_if(names, [&](const auto&) { return ++position % count != remainder; });
  std::erase_if(designs,
                [&](const fs::path& each) { return !names.contains(name_of_folder(each)); });
  return designs;
}

std::vector<fs::path> design_folders(const std::vector<fs::path>& given) {
  std::vector<fs::path> folders;
  for (const fs::path& path : given) {
    std::ranges::copy(design_folders_in(path), std::back_inserter(folders));
  }
  return folders;
}

std::vector<fs::path> complete_designs(const std::vector<fs::path>& given, const Shard& shard) {
  std::vector<fs::path> folders = design_folders(given);
  std::erase_if(folders, [](const fs::path& folder) {
    const bool is_incomplete = !fs::exists(folder / "design.json");
    if (is_incomplete) {
      note("{}: found no design.json, so it is left out", folder.string());
    }
    return is_incomplete;
  });
  if (folders.empty()) {
    refuse("found no design");
  }
  return shard.of(folders);
}

}  // namespace clsweep
