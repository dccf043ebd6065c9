// SPDX-License-Identifier: BSD-3-Clause
#include "arrays/source.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "arrays/excerpt.hpp"
#include "support/error.hpp"

namespace clsweep {
namespace {

constexpr std::size_t piece_bytes = 1 << 16;

/// The file is read and not mapped, so that a large text never counts as resident memory.
class FileSource final : public Source {
 public:
  FileSource(std::string name, Descriptor file) : Source(std::move(name)), file_(std::move(file)) {}

 private:
  std::size_t produce(char* into, std::size_t count) override {
    while (true) {
      if (const ssize_t got = ::read(file_.get(), into, count); got >= 0) {
        return static_cast<std::size_t>(got);
      }
      if (errno != EINTR) {
        refuse("{}: {}", name(), std::strerror(errno));
      }
    }
  }

  Descriptor file_;
};

class MemorySource final : public Source {
 public:
  MemorySource(std::string name, std::string_view bytes) : Source(std::move(name)), rest_(bytes) {}

 private:
  std::size_t produce(char* into, std::size_t count) override {
    const std::size_t given = rest_.copy(into, count);
    rest_.remove_prefix(given);
    return given;
  }

  std::string_view rest_;
};

}  // namespace

std::string_view Source::peek(std::size_t count) {
  if (const std::size_t held = peeked_.size(); held < count) {
    peeked_.resize(count);
    peeked_.resize(held + fill(peeked_.data() + held, count - held));
  }
  return std::string_view(peeked_).substr(0, count);
}

std::size_t Source::read(char* into, std::size_t count) {
  const std::size_t held = peeked_.copy(into, count);
  peeked_.erase(0, held);
  return held + fill(into + held, count - held);
}

std::string Source::take(std::size_t count) {
  std::string bytes;
  while (bytes.size() < count && !peek(1).empty()) {
    const std::size_t held = bytes.size();
    // Halving `count` gives sizes that double up to exactly `count`, with no spare capacity.
    std::size_t size = count;
    while (size / 2 > std::max(held, piece_bytes)) {
      size /= 2;
    }
    bytes.resize(size);
    bytes.resize(held + read(bytes.data() + held, size - held));
  }
  return bytes;
}

void Source::drain() {
  while (!take(piece_bytes).empty()) {
  }
}

std::size_t Source::fill(char* into, std::size_t count) {
  std::size_t filled = 0;
  while (filled < count && !ended_) {
    const std::size_t got = produce(into + filled, count - filled);
    ended_ = got == 0;
    filled += got;
  }
  return filled;
}

std::unique_ptr<Source> open_file(const fs::path& path) {
  std::string name = printable(path.string());
  Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status {};
  if (!file || ::fstat(file.get(), &status) != 0) {
    refuse("{}: {}", name, std::strerror(errno));
  }
  if (!S_ISREG(status.st_mode)) {
    refuse("{}: found a {}, expected a regular file", name,
           S_ISDIR(status.st_mode) ? "folder" : "pipe or device");
  }
  return open_descriptor(std::move(name), std::move(file));
}

std::unique_ptr<Source> open_descriptor(std::string name, Descriptor file) {
  return std::make_unique<FileSource>(std::move(name), std::move(file));
}

std::unique_ptr<Source> open_bytes(std::string name, std::string_view bytes) {
  return std::make_unique<MemorySource>(std::move(name), bytes);
}

}  // namespace clsweep
