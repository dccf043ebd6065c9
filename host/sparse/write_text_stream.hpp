// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "arrays/archive_writer.hpp"
#include "support/files.hpp"

namespace clsweep {

/// Writes text to a file, plain or compressed with gzip.
class TextStream {
 public:
  using Formatter = std::function<std::string(std::size_t begin, std::size_t end)>;

  TextStream(AtomicFile& file, bool gzip);

  void write(std::string_view text);

  /// Writes format(begin, end) for consecutive pieces of [0, count), formatted on all threads.
  void write_items(std::size_t count, const Formatter& format);

  void finish();

 private:
  AtomicFile& file_;
  std::optional<ArchiveWriter> gzip_;
};

}  // namespace clsweep
