// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/case.hpp"
#include "model/json.hpp"
#include "support/file_lock.hpp"

namespace clsweep {

struct StoredCase {
  fs::path folder;
  Case problem;
};

/// The cases that one input gave. No process evicts them while this lives.
struct CacheEntry {
  std::vector<StoredCase> cases;
  std::optional<FileLock> in_use;
};

/// Cases by the hash of what they were made from, under a size cap.
class CaseCache {
 public:
  /// In cache_folder(), capped at $CLSWEEP_CACHE_GB gigabytes.
  CaseCache();

  /// Calls `make` only if the entry is missing or damaged; damage is reported.
  CacheEntry get(const std::string& key, const std::function<std::vector<Case>()>& make) const;

  /// Keeps a copy of a case that a script made, with a note of what the script read. `key` is any
  /// text.
  void adopt(const std::string& key, const fs::path& folder, const Json& note) const;

  /// The `folder` and `note` of such a case, unless it is missing or damaged.
  std::optional<Json> find(const std::string& key) const;

  /// Removes entries that are not in use, least recently used first, until the rest fit `bytes`.
  void shrink_to(std::uint64_t bytes) const;

  std::uint64_t size_bytes() const;
  std::uint64_t cap_bytes() const { return cap_bytes_; }

 private:
  /// Calls `fill` with the entry's folder while no other process does. It says if it wrote there.
  FileLock visit(const std::string& key, bool may_evict,
                 const std::function<bool(const fs::path&)>& fill) const;
  fs::path lock_of(const fs::path& entry) const;

  fs::path folder_;
  std::uint64_t cap_bytes_;
};

}  // namespace clsweep
