// SPDX-License-Identifier: BSD-3-Clause
#include "support/file_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <system_error>

#include "support/error.hpp"

namespace clsweep {

FileLock::FileLock(const fs::path& path) {
  // O_CREAT is refused on another user's file in /tmp, so creating and opening are two steps.
  file_ = Descriptor(::open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (file_) {
    ::fchmod(file_.get(), 0666);
  } else if (errno == EEXIST) {
    file_ = Descriptor(::open(path.c_str(), O_RDWR | O_NOFOLLOW | O_CLOEXEC));
  }
  if (!file_) {
    throw std::system_error(errno, std::generic_category(), "cannot lock " + path.string());
  }
}

FileLock::FileLock(const fs::path& path, LockMode mode, std::string_view holder) : FileLock(path) {
  if (!acquire(mode, false)) {
    if (!holder.empty()) {
      note("waiting for {}", holder);
    }
    acquire(mode, true);
  }
}

std::optional<FileLock> FileLock::if_free(const fs::path& path, LockMode mode) {
  FileLock lock(path);
  if (lock.acquire(mode, false)) {
    return lock;
  }
  return std::nullopt;
}

bool FileLock::acquire(LockMode mode, bool wait) const {
  const int operation = (mode == LockMode::shared ? LOCK_SH : LOCK_EX) | (wait ? 0 : LOCK_NB);
  while (::flock(file_.get(), operation) != 0) {
    if (errno != EINTR) {
      // Some cluster file systems have no locks; working unlocked beats not working.
      return errno != EWOULDBLOCK;
    }
  }
  return true;
}

}  // namespace clsweep
