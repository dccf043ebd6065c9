// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "support/descriptor.hpp"

namespace clsweep {

namespace fs = std::filesystem;

/// Returns a readable regular file and its size. A refusal calls the file `name`.
std::pair<Descriptor, std::size_t> open_regular_file(const fs::path& path, std::string_view name);

/// A regular file, mapped read-only. The constructor refuses a file that it cannot open.
class MappedFile {
 public:
  explicit MappedFile(const fs::path& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return bytes_; }

 private:
  std::string_view bytes_;
};

/// A file that appears whole at commit() or not at all, whenever the process dies or the disk
/// fills. Failures are std::system_error. A device or a pipe is written directly.
class AtomicFile {
 public:
  /// A `kind` marks the file as an output for users, to which support/outputs.hpp applies.
  explicit AtomicFile(fs::path path, std::string kind = "");
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void fail() const;

  fs::path path_;
  std::string kind_;
  fs::path temporary_;
  Descriptor file_;
};

std::string read_file(const fs::path& path);

/// Writes through an AtomicFile.
void write_file(const fs::path& path, std::string_view bytes, const std::string& kind = "");

}  // namespace clsweep
