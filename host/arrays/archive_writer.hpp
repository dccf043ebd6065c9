// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <string>
#include <string_view>

#include "support/files.hpp"

struct archive;

namespace clsweep {

/// Writes an uncompressed zip or a gzip stream through libarchive. It stores no time stamps, so
/// the same content gives the same bytes. A gzip stream has one member, without a name or a size.
class ArchiveWriter {
 public:
  enum class Format { gzip, zip, zip64 };

  ArchiveWriter(AtomicFile& file, Format format);
  /// The destructor writes no trailer, so a reader on a pipe can tell that the output is cut.
  ~ArchiveWriter() { file_ = nullptr; }

  void start_member(const std::string& name, std::uint64_t size);
  void write(std::string_view bytes);
  void finish();

 private:
  void check(bool succeeded) const;

  AtomicFile* file_;
  std::exception_ptr file_failure_;
  std::unique_ptr<archive, int (*)(archive*)> handle_;
};

}  // namespace clsweep
