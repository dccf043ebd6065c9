// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/write_text_stream.hpp"

#include <algorithm>
#include <vector>

#include "support/arithmetic.hpp"
#include "support/parallel.hpp"

namespace clsweep {

TextStream::TextStream(AtomicFile& file, bool gzip) : file_(file) {
  if (gzip) {
    gzip_.emplace(file, ArchiveWriter::Format::gzip);
    gzip_->start_member("text", 0);
  }
}

void TextStream::write(std::string_view text) {
  gzip_ ? gzip_->write(text) : file_.write(text);
}

void TextStream::write_items(std::size_t count, const Formatter& format) {
  constexpr std::size_t items_per_piece = 1 << 15;
  constexpr std::size_t pieces_per_thread = 8;
  const std::size_t items_per_batch = items_per_piece * pieces_per_thread * thread_count();
  for (std::size_t first = 0; first < count; first += items_per_batch) {
    const std::size_t items = std::min(items_per_batch, count - first);
    std::vector<std::string> pieces(ceil_div(items, items_per_piece));
    parallel_ranges(items, items_per_piece, [&](std::size_t begin, std::size_t end) {
      pieces[begin / items_per_piece] = format(first + begin, first + end);
    });
    for (const std::string& piece : pieces) {
      write(piece);
    }
  }
}

void TextStream::finish() {
  if (gzip_) {
    gzip_->finish();
  }
}

}  // namespace clsweep
