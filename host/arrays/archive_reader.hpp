// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <string>

#include "arrays/source.hpp"

struct archive;

namespace clsweep {

/// libarchive unpacks these archives and compressed streams.
enum class Packing { tar, zip, bzip2, xz, zstd };

/// Recognizes the packing by the first bytes of `source`, and consumes nothing.
std::optional<Packing> packing_of(Source& source);

constexpr bool holds_files(Packing packing) {
  return packing == Packing::tar || packing == Packing::zip;
}

/// Walks the files of an archive in order. A compressed stream counts as an archive of one file.
class ArchiveReader {
 public:
  ArchiveReader(Source& source, Packing packing);
  ArchiveReader(const ArchiveReader&) = delete;
  ArchiveReader& operator=(const ArchiveReader&) = delete;

  /// Moves to the next regular file and returns its path, or nothing at the end.
  std::optional<std::string> next_file();

  /// Reads from the current file; returns 0 at its end.
  std::size_t read(char* into, std::size_t count);

  /// The current file, named "ARCHIVE(PATH)" and valid until next_file().
  std::unique_ptr<Source> open_current();

 private:
  [[noreturn]] void fail() const;

  Source& source_;
  Packing packing_;
  std::string input_;
  std::string current_path_;
  std::exception_ptr source_failure_;
  std::unique_ptr<archive, int (*)(archive*)> handle_;
};

}  // namespace clsweep
