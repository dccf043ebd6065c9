// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "support/files.hpp"

namespace clsweep {

/// This file marks a folder with a reference design's answers. A read-only case's are in the cache.
inline constexpr const char* answers_manifest = "answers.json";

/// Returns $CLSWEEP_CACHE_DIR, or else `clsweep` in the user's cache folder.
fs::path cache_folder();

/// Removes the ceilings, builds and answers. The case cache clears itself, since it has locks.
void remove_cached_files();

/// Throws if the disk of `folder` or of a compiler's cache is nearly full, or under a small `ulimit
/// -f`. Drivers report either as a failed build or a crash, which is no design's fault.
void require_disk_space(const fs::path& folder);

}  // namespace clsweep
