// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/case.hpp"
#include "support/file_lock.hpp"

namespace clsweep {

struct StoredCase {
  fs::path folder;
  Case problem;
};

/// The cases that one input gave. No process evicts the cases while this object lives.
struct CacheEntry {
  std::vector<StoredCase> cases;
  std::optional<FileLock> in_use;
};

/// Stores cases under the hash of what they were made from, within a size cap.
class CaseCache {
 public:
  /// Opens the cache in cache_folder(), with a cap of $CLSWEEP_CACHE_GB gigabytes.
  CaseCache();

  /// Returns the cases of `key`. Calls `make` if the entry is missing, or damaged (with a note).
  CacheEntry get(const std::string& key, const std::function<std::vector<Case>()>& make) const;

  /// Copies a script's case into the cache. `note` holds the script's warnings; `key` is any text.
  void adopt(const std::string& key, const fs::path& folder, const std::string& note) const;

  /// Returns the folder and the note of an adopted case, unless the case is missing or damaged.
  std::optional<std::pair<fs::path, std::string>> find(const std::string& key) const;

  /// Removes entries that are not in use, least recently used first, until the rest fit `bytes`.
  void shrink_to(std::uint64_t bytes) const;

  std::uint64_t size_bytes() const;
  std::uint64_t cap_bytes() const { return cap_bytes_; }

 private:
  /// Calls `fill` with the entry's folder, under a lock. `fill` returns whether it wrote there.
  FileLock visit(const std::string& key, bool may_evict,
                 const std::function<bool(const fs::path&)>& fill) const;
  fs::path lock_of(const fs::path& entry) const;

  fs::path folder_;
  std::uint64_t cap_bytes_;
};

}  // namespace clsweep
