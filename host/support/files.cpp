// SPDX-License-Identifier: BSD-3-Clause
#include "support/files.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstring>
#include <random>
#include <system_error>

#include "support/error.hpp"
#include "support/outputs.hpp"

namespace clsweep {
namespace {

fs::path hidden_name_beside(const fs::path& path) {
  return path.parent_path() / fmt::format(".{:08x}.partial", std::random_device()());
}

/// Opens a file that vanishes with the process, where supported. Naming it later needs /proc.
Descriptor open_unnamed(const fs::path& folder) {
  if (::access("/proc/self/fd", X_OK) != 0) {
    return {};
  }
  return Descriptor(::open((folder / ".").c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
}

bool is_unnamed(const Descriptor& file) {
  struct stat status {};
  return ::fstat(file.get(), &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink == 0;
}

bool give_name(const Descriptor& file, const fs::path& name) {
  const std::string link = fmt::format("/proc/self/fd/{}", file.get());
  return ::linkat(AT_FDCWD, link.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

}  // namespace

std::pair<Descriptor, std::size_t> open_regular_file(const fs::path& path, std::string_view name) {
  Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status {};
  if (!file || ::fstat(file.get(), &status) != 0) {
    refuse("{}: {}", name, std::strerror(errno));
  }
  if (!S_ISREG(status.st_mode)) {
    refuse("{}: found a {}, expected a regular file", name,
           S_ISDIR(status.st_mode) ? "folder" : "pipe or device");
  }
  return {std::move(file), status.st_size};
}

MappedFile::MappedFile(const fs::path& path) {
  const auto [file, size] = open_regular_file(path, path.native());
  if (size == 0) {
    return;
  }
  const void* start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (start == MAP_FAILED) {
    refuse("{}: {}", path.string(), std::strerror(errno));
  }
  bytes_ = {static_cast<const char*>(start), size};
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) {
    ::munmap(const_cast<char*>(bytes_.data()), bytes_.size());
  }
}

AtomicFile::AtomicFile(fs::path path, std::string kind)
    : path_(std::move(path)), kind_(std::move(kind)) {
  if (fs::exists(path_) && !fs::is_regular_file(path_)) {
    file_ = Descriptor(::open(path_.c_str(), O_WRONLY | O_CLOEXEC));
  } else {
    path_ = fs::weakly_canonical(path_);  // Write through a link instead of replacing it.
    if (path_.has_parent_path()) {
      fs::create_directories(path_.parent_path());
    }
    file_ = open_unnamed(path_.parent_path());
    if (!file_) {
      temporary_ = hidden_name_beside(path_);
      file_ = Descriptor(::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    }
  }
  if (!file_) {
    fail();
  }
}

AtomicFile::~AtomicFile() {
  if (!temporary_.empty()) {
    ::unlink(temporary_.c_str());
  }
}

void AtomicFile::write(std::string_view bytes) {
  if (!file_.write_all(bytes)) {
    fail();
  }
}

void AtomicFile::commit() {
  // Network file systems report a full disk only when a descriptor is closed.
  if (::close(::dup(file_.get())) != 0) {
    fail();
  }
  // A link cannot replace a file, so a replacement has a hidden name for an instant.
  if (temporary_.empty() && is_unnamed(file_) && (!kind_.empty() || !give_name(file_, path_))) {
    temporary_ = hidden_name_beside(path_);
    if (!give_name(file_, temporary_)) {
      fail();
    }
  }
  if (!temporary_.empty() && !kind_.empty()) {
    put_in_place(temporary_, path_, kind_);
  } else if (!temporary_.empty() && ::rename(temporary_.c_str(), path_.c_str()) != 0) {
    fail();
  }
  temporary_.clear();
}

void AtomicFile::fail() const {
  throw std::system_error(errno, std::generic_category(), "cannot write " + path_.string());
}

/// Mapping would cost a small file several times as much.
std::string read_file(const fs::path& path) {
  const auto [file, size] = open_regular_file(path, path.native());
  std::string bytes(size, '\0');
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = ::read(file.get(), &bytes[done], bytes.size() - done);
    if (count < 0 && errno != EINTR) {
      refuse("{}: {}", path.string(), std::strerror(errno));
    }
    if (count == 0) {
      bytes.resize(done);
    }
    done += std::max<ssize_t>(count, 0);
  }
  return bytes;
}

void write_file(const fs::path& path, std::string_view bytes, const std::string& kind) {
  AtomicFile file(path, kind);
  file.write(bytes);
  file.commit();
}

}  // namespace clsweep
