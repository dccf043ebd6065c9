// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "support/files.hpp"

namespace clsweep {

/// Text on its way into a file, plain or as one gzip member. It is formatted and compressed on all
/// threads, in pieces whose bounds do not depend on how many threads there are.
class TextStream {
 public:
  using Formatter = std::function<std::string(std::size_t begin, std::size_t end)>;

  TextStream(AtomicFile& file, bool gzip);

  void write(std::string text);

  /// Writes format(begin, end) for consecutive pieces of [0, count).
  void write_items(std::size_t count, const Formatter& format);

  void finish();

 private:
  struct Piece {
    std::string bytes;
    std::size_t text_size = 0;
    std::uint32_t text_crc = 0;
  };

  Piece encode(std::string text) const;
  void append(const Piece& piece);

  AtomicFile& file_;
  bool gzip_;
  std::uint64_t text_size_ = 0;
  std::uint32_t text_crc_ = 0;
};

}  // namespace clsweep
