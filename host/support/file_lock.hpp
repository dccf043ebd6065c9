// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <optional>
#include <string_view>

#include "support/descriptor.hpp"
#include "support/files.hpp"

namespace clsweep {

enum class LockMode { shared, exclusive };

/// An advisory lock on a file, made if missing. The kernel releases it however the process ends.
class FileLock {
 public:
  /// Blocks until the lock is free, saying once that it is waiting for `holder` if that is named.
  FileLock(const fs::path& path, LockMode mode, std::string_view holder);

  static std::optional<FileLock> if_free(const fs::path& path, LockMode mode);

 private:
  explicit FileLock(const fs::path& path);
  bool acquire(LockMode mode, bool wait) const;

  Descriptor file_;
};

}  // namespace clsweep
