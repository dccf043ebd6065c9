// SPDX-License-Identifier: BSD-3-Clause
#include "arrays/source.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "arrays/excerpt.hpp"
#include "support/error.hpp"

namespace clsweep {
namespace {

constexpr std::size_t piece_bytes = 1 << 16;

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
  const std::string name = printable(path.string());
  return open_descriptor(name, open_regular_file(path, name).first);
}

/// The file is read and not mapped, so that a large text never counts as resident memory.
std::unique_ptr<Source> open_descriptor(const std::string& name, Descriptor file) {
  return source_from(name, [name, input = std::move(file)](char* into, std::size_t count) {
    while (true) {
      if (const ssize_t got = ::read(input.get(), into, count); got >= 0) {
        return static_cast<std::size_t>(got);
      }
      if (errno != EINTR) {
        refuse("{}: {}", name, std::strerror(errno));
      }
    }
  });
}

std::unique_ptr<Source> open_bytes(const std::string& name, std::string_view bytes) {
  return source_from(name, [bytes](char* into, std::size_t count) mutable {
    const std::size_t given = bytes.copy(into, count);
    bytes.remove_prefix(given);
    return given;
  });
}

}  // namespace clsweep
