// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/write_text_stream.hpp"

#include <zlib.h>

#include <algorithm>
#include <new>
#include <stdexcept>
#include <vector>

#include "sparse/write_little_endian.hpp"
#include "support/arithmetic.hpp"
#include "support/parallel.hpp"

namespace clsweep {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t items_per_piece = 1 << 15;
constexpr std::size_t pieces_per_thread = 8;

/// RFC 1952: deflate, with no name, no time and an unknown system.
constexpr auto gzip_header = "\x1f\x8b\x08\0\0\0\0\0\0\xff"sv;
constexpr auto empty_last_block = "\x03\0"sv;

/// Deflate blocks that end on a byte and do not end the stream, so that pieces can be joined.
std::string deflate_piece(std::string& text) {
  constexpr int raw_window_bits = -15;
  constexpr int memory_level = 8;
  constexpr std::size_t flush_bytes = 16;
  std::string packed(compressBound(text.size()) + flush_bytes, '\0');
  z_stream stream{};
  // Random digits have no long matches for the slower levels to find.
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, raw_window_bits, memory_level,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = static_cast<uInt>(text.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  const bool is_whole = deflate(&stream, Z_SYNC_FLUSH) == Z_OK && stream.avail_out > 0;
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  if (!is_whole) {
    throw std::runtime_error("zlib could not compress the text");
  }
  return packed;
}

}  // namespace

TextStream::TextStream(AtomicFile& file, bool gzip) : file_(file), gzip_(gzip) {
  if (gzip_) {
    file_.write(gzip_header);
  }
}

void TextStream::write(std::string text) {
  append(encode(std::move(text)));
}

void TextStream::write_items(std::size_t count, const Formatter& format) {
  const std::size_t items_per_batch = items_per_piece * pieces_per_thread * thread_count();
  for (std::size_t first = 0; first < count; first += items_per_batch) {
    const std::size_t items = std::min(items_per_batch, count - first);
    std::vector<Piece> pieces(ceil_div(items, items_per_piece));
    parallel_ranges(items, items_per_piece, [&](std::size_t begin, std::size_t end) {
      pieces[begin / items_per_piece] = encode(format(first + begin, first + end));
    });
    for (const Piece& piece : pieces) {
      append(piece);
    }
  }
}

void TextStream::finish() {
  if (gzip_) {
    file_.write(empty_last_block);
    file_.write(little_endian(text_crc_, 4) + little_endian(text_size_, 4));
  }
}

TextStream::Piece TextStream::encode(std::string text) const {
  if (!gzip_) {
    return {std::move(text)};
  }
  const uLong crc = crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size());
  return {deflate_piece(text), text.size(), static_cast<std::uint32_t>(crc)};
}

void TextStream::append(const Piece& piece) {
  file_.write(piece.bytes);
  if (gzip_) {
    text_crc_ = crc32_combine(text_crc_, piece.text_crc, static_cast<z_off_t>(piece.text_size));
    text_size_ += piece.text_size;
  }
}

}  // namespace clsweep
