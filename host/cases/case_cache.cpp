// SPDX-License-Identifier: BSD-3-Clause
#include "cases/case_cache.hpp"

#include <algorithm>
#include <cstdlib>

#include "cases/cache_folder.hpp"
#include "model/json.hpp"
#include "support/hash.hpp"

namespace clsweep {
namespace {

constexpr double default_cap_gb = 8;

std::uint64_t configured_cap_bytes() {
  double gigabytes = default_cap_gb;
  if (const char* text = std::getenv("CLSWEEP_CACHE_GB"); text != nullptr && *text != 0) {
    char* end = nullptr;
    gigabytes = std::strtod(text, &end);
    if (*end != 0 || !(gigabytes >= 0 && gigabytes < 1e9)) {
      refuse("CLSWEEP_CACHE_GB: found '{}', expected a number of gigabytes", text);
    }
  }
  return static_cast<std::uint64_t>(gigabytes * 1e9);
}

/// Adds up the sizes of the files, and tolerates files that another process removes meanwhile.
std::uint64_t bytes_under(const fs::path& folder) {
  std::uint64_t bytes = 0;
  std::error_code gone;
  for (fs::recursive_directory_iterator file(folder, gone), end; file != end;
       file.increment(gone)) {
    const std::uintmax_t size = file->file_size(gone);
    bytes += gone ? 0 : size;
  }
  return bytes;
}

/// Returns no cases for a damaged entry, or for an entry without entry.json, which is written last.
std::vector<StoredCase> load_entry(const fs::path& entry) {
  const std::optional<Json> index = read_with_checksum(entry / "entry.json");
  if (!index) {
    return {};
  }
  std::vector<StoredCase> cases;
  try {
    for (const auto& hash : field<std::vector<std::string>>(*index, "cases")) {
      const fs::path folder = entry / std::to_string(cases.size());
      cases.push_back({folder, load_case(folder)});
      if (cases.back().problem.hash != hash) {
        refuse("{} has changed", folder.string());
      }
    }
  } catch (const Refusal& damage) {
    note("a cached case is damaged and will be redone: {}", damage.what());
    return {};
  }
  return cases;
}

std::vector<StoredCase> save_entry(const fs::path& entry, const std::vector<Case>& made) {
  fs::remove_all(entry);
  std::vector<StoredCase> cases;
  std::vector<std::string> hashes;
  for (const Case& test_case : made) {
    const fs::path folder = entry / std::to_string(cases.size());
    save_case(folder, test_case);
    cases.push_back({folder, load_case(folder)});
    hashes.push_back(cases.back().problem.hash);
  }
  write_with_checksum(entry / "entry.json", {{"cases", hashes}});
  return cases;
}

}  // namespace

CaseCache::CaseCache()
    : folder_(fs::absolute(cache_folder() / "cases")), cap_bytes_(configured_cap_bytes()) {
  fs::create_directories(folder_);
}

FileLock CaseCache::visit(const std::string& key, bool may_evict,
                          const std::function<bool(const fs::path&)>& fill) const {
  const fs::path entry = folder_ / key;
  FileLock in_use(lock_of(entry), LockMode::shared, "the case cache");
  const FileLock preparing(lock_of(entry) += ".prepare", LockMode::exclusive,
                           "another sweep to prepare the same case");
  bool has_grown = false;
  try {
    has_grown = fill(entry);
  } catch (const std::system_error&) {
    fs::remove_all(entry);  // Give a full disk its space back.
    throw;
  }
  std::error_code read_only;
  fs::last_write_time(entry, fs::file_time_type::clock::now(), read_only);
  if (!may_evict) {
    return in_use;
  }
  // Adding up the cache takes a walk over all its files, so a process walks once and then counts
  // what it adds. Eviction frees an extra tenth of the cap, so that walks stay rare.
  static std::optional<std::uint64_t> known_bytes;
  known_bytes = known_bytes ? *known_bytes + (has_grown ? bytes_under(entry) : 0) : size_bytes();
  if (known_bytes > cap_bytes_) {
    shrink_to(cap_bytes_ - cap_bytes_ / 10);
    known_bytes = size_bytes();
  }
  return in_use;
}

CacheEntry CaseCache::get(const std::string& key,
                          const std::function<std::vector<Case>()>& make) const {
  CacheEntry result;
  result.in_use = visit(key, true, [&](const fs::path& entry) {
    result.cases = load_entry(entry);
    if (!result.cases.empty()) {
      return false;
    }
    result.cases = save_entry(entry, make());
    return true;
  });
  return result;
}

void CaseCache::adopt(const std::string& key, const fs::path& folder,
                      const std::string& note) const {
  visit(hash_of(key), true, [&](const fs::path& entry) {
    fs::remove_all(entry);
    fs::create_directories(entry);
    fs::copy(folder, entry / "0", fs::copy_options::recursive);
    write_with_checksum(entry / "entry.json",
                        {{"cases", {load_case(entry / "0").hash}}, {"note", note}});
    return true;
  });
}

std::optional<std::pair<fs::path, std::string>> CaseCache::find(const std::string& key) const {
  std::optional<std::pair<fs::path, std::string>> found;
  visit(hash_of(key), false, [&](const fs::path& entry) {
    for (const StoredCase& stored : load_entry(entry)) {
      const Json index = read_with_checksum(entry / "entry.json").value_or(Json());
      found = {stored.folder, field<std::string>(index, "note")};
    }
    return false;
  });
  return found;
}

void CaseCache::shrink_to(std::uint64_t bytes) const {
  std::vector<std::pair<fs::file_time_type, fs::path>> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    std::error_code gone;
    // A folder without a lock file is not an entry of this cache, and is left alone.
    if (entry.is_directory(gone) && is_hash(entry.path().filename().string()) &&
        fs::exists(lock_of(entry.path()), gone)) {
      entries.emplace_back(entry.last_write_time(gone), entry.path());
    }
  }
  std::sort(entries.begin(), entries.end());
  std::uint64_t total = size_bytes();
  for (const auto& [last_use, entry] : entries) {
    if (total <= bytes && bytes != 0) {
      break;
    }
    if (const auto unused = FileLock::if_free(lock_of(entry), LockMode::exclusive)) {
      total -= std::min(total, bytes_under(entry));
      fs::remove(entry / "entry.json");
      fs::remove_all(entry);
    }
  }
}

std::uint64_t CaseCache::size_bytes() const {
  return bytes_under(folder_);
}

/// Lock files are empty and never removed, since removing a lock would race with taking it.
fs::path CaseCache::lock_of(const fs::path& entry) const {
  return folder_ / (entry.filename() += ".lock");
}

}  // namespace clsweep
