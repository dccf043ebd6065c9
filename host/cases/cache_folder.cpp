// SPDX-License-Identifier: BSD-3-Clause
#include "cases/cache_folder.hpp"

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdlib>
#include <system_error>

#include "model/json.hpp"
#include "support/hash.hpp"

namespace clsweep {
namespace {

constexpr std::uintmax_t compiler_working_bytes = 4 << 20;

fs::path from_environment(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

fs::path user_cache_folder() {
  if (fs::path folder = from_environment("XDG_CACHE_HOME"); !folder.empty()) {
    return folder;
  }
  if (const fs::path home = from_environment("HOME"); !home.empty()) {
    return home / ".cache";
  }
  return fs::temp_directory_path() / fmt::format("cache-{}", ::getuid());
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code missing;
  return {fs::directory_iterator(folder, missing), fs::directory_iterator()};
}

}  // namespace

fs::path cache_folder() {
  const fs::path chosen = from_environment("CLSWEEP_CACHE_DIR");
  return chosen.empty() ? user_cache_folder() / "clsweep" : chosen;
}

void remove_cached_files() {
  for (const char* kind : {"ceilings", "builds"}) {
    for (fs::path file : entries_of(cache_folder() / kind)) {
      // A valid checksum proves that clsweep wrote the description and the files of the same name.
      if (file.extension() == ".json" && is_hash(file.stem().string()) &&
          read_with_checksum(file)) {
        for (const char* extension : {".bin", ".log", ".json"}) {
          fs::remove(file.replace_extension(extension));
        }
      }
    }
  }
  for (const fs::path& of_case : entries_of(cache_folder() / "builds")) {
    for (const fs::path& of_device : entries_of(of_case)) {
      if (fs::is_directory(of_device) && read_with_checksum(of_device / answers_manifest)) {
        fs::remove_all(of_device);
      }
    }
  }
}

void require_disk_space(const fs::path& folder) {
  if (rlimit size{};
      ::getrlimit(RLIMIT_FSIZE, &size) == 0 && size.rlim_cur < compiler_working_bytes) {
    throw std::system_error(EFBIG, std::generic_category(),
                            "cannot write the compiler's files under this `ulimit -f`");
  }
  for (const fs::path& used : {folder, user_cache_folder(), from_environment("POCL_CACHE_DIR")}) {
    std::error_code missing;
    const fs::space_info space = fs::space(used, missing);
    if (!missing && space.available < compiler_working_bytes) {
      throw std::system_error(ENOSPC, std::generic_category(), "cannot write to " + used.string());
    }
  }
}

}  // namespace clsweep
