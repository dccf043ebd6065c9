// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <optional>
#include <string_view>

#include "support/descriptor.hpp"
#include "support/files.hpp"

namespace clsweep {

enum class LockMode { shared, exclusive };

/// An advisory lock on a file, which is created if missing. The lock ends when the process dies.
class FileLock {
 public:
  /// Blocks until the lock is free. Unless `holder` is empty, a note says whom it is waiting for.
  FileLock(const fs::path& path, LockMode mode, std::string_view holder);

  static std::optional<FileLock> if_free(const fs::path& path, LockMode mode);

 private:
  explicit FileLock(const fs::path& path);
  bool acquire(LockMode mode, bool wait) const;

  Descriptor file_;
};

}  // namespace clsweep
