// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "support/files.hpp"

namespace clsweep {

/// Bytes that are read once, in order: a file, its decompressed form or a member of an archive.
class Source {
 public:
  explicit Source(std::string name) : name_(std::move(name)) {}
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  /// Messages call the source by this name.
  const std::string& name() const { return name_; }

  /// The next `count` bytes, or all that are left, without consuming them.
  std::string_view peek(std::size_t count);

  /// Reads `count` bytes and returns how many it got, which is fewer only at the end.
  std::size_t read(char* into, std::size_t count);

  /// Reads into a string that grows as bytes arrive, so `count` may be a header's mere claim.
  std::string take(std::size_t count);

  /// Reads to the end, which is where a decompressor verifies its checksum.
  void drain();

 private:
  /// Gives at least one byte, or none at the end, and is not called again after the end.
  virtual std::size_t produce(char* into, std::size_t count) = 0;

  std::size_t fill(char* into, std::size_t count);

  std::string name_;
  std::string peeked_;
  bool ended_ = false;
};

/// Makes a source of a function that works like Source::produce().
template <typename Produce>
std::unique_ptr<Source> source_from(const std::string& name, Produce produce) {
  struct Producer final : Source {
    Producer(const std::string& called, Produce given) : Source(called), next(std::move(given)) {}
    std::size_t produce(char* into, std::size_t count) override { return next(into, count); }
    Produce next;
  };
  return std::make_unique<Producer>(name, std::move(produce));
}

/// Refuses anything but a readable regular file.
std::unique_ptr<Source> open_file(const fs::path& path);

/// Reads an open file from its current position. Messages call the file `name`.
std::unique_ptr<Source> open_descriptor(const std::string& name, Descriptor file);

/// `bytes` must outlive the result.
std::unique_ptr<Source> open_bytes(const std::string& name, std::string_view bytes);

}  // namespace clsweep
