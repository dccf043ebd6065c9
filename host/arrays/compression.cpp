// SPDX-License-Identifier: BSD-3-Clause
#include "arrays/compression.hpp"

#include <zlib.h>

#include <algorithm>
#include <limits>
#include <new>
#include <utility>

#include "arrays/archive_reader.hpp"
#include "arrays/excerpt.hpp"
#include "support/error.hpp"

namespace clsweep {
namespace {

constexpr std::string_view gzip_magic = "\x1f\x8b";

/// libarchive skips gzip's CRC and length, so it would pass on a damaged digit. zlib checks both.
class GzipSource final : public Source {
 public:
  explicit GzipSource(std::unique_ptr<Source> packed)
      : Source(packed->name()), packed_(std::move(packed)) {
    constexpr int gzip_wrapper = 16;
    if (inflateInit2(&stream_, MAX_WBITS + gzip_wrapper) != Z_OK) {
      throw std::bad_alloc();
    }
  }
  ~GzipSource() override { inflateEnd(&stream_); }

 private:
  std::size_t produce(char* into, std::size_t count) override {
    const auto room =
        static_cast<uInt>(std::min<std::size_t>(count, std::numeric_limits<uInt>::max()));
    stream_.next_out = reinterpret_cast<Bytef*>(into);
    stream_.avail_out = room;
    while (stream_.avail_out == room && (inside_member_ || start_member())) {
      refill();
      const int status = inflate(&stream_, Z_NO_FLUSH);
      if (status == Z_STREAM_END) {
        inside_member_ = false;
      } else if (status == Z_BUF_ERROR) {
        refuse("{}: found a gzip stream that ends early, expected the whole file", name());
      } else if (status != Z_OK) {
        refuse("{}: found damaged gzip data ({}), expected an intact file", name(),
               stream_.msg != nullptr ? stream_.msg : zError(status));
      }
    }
    return room - stream_.avail_out;
  }

  /// bgzip and `cat` join several members, and tape blocking pads the last one with zeros.
  bool start_member() {
    while (refill() && *stream_.next_in == 0) {
      ++stream_.next_in;
      --stream_.avail_in;
    }
    const std::string_view rest(reinterpret_cast<const char*>(stream_.next_in), stream_.avail_in);
    if (!rest.empty() && rest.front() != gzip_magic.front()) {
      refuse("{}: found {} after the gzip stream, expected the end of the file", name(),
             excerpt(rest));
    }
    inflateReset(&stream_);
    inside_member_ = !rest.empty();
    return inside_member_;
  }

  bool refill() {
    if (stream_.avail_in == 0) {
      input_ = packed_->take(1 << 16);
      stream_.next_in = reinterpret_cast<Bytef*>(input_.data());
      stream_.avail_in = static_cast<uInt>(input_.size());
    }
    return stream_.avail_in != 0;
  }

  std::unique_ptr<Source> packed_;
  std::string input_;
  z_stream stream_{};
  bool inside_member_ = true;
};

class FilteredSource final : public Source {
 public:
  FilteredSource(std::unique_ptr<Source> packed, Packing packing)
      : Source(packed->name()), packed_(std::move(packed)), reader_(*packed_, packing) {}

 private:
  std::size_t produce(char* into, std::size_t count) override {
    if (!std::exchange(started_, true) && !reader_.next_file()) {
      return 0;
    }
    return reader_.read(into, count);
  }

  std::unique_ptr<Source> packed_;
  ArchiveReader reader_;
  bool started_ = false;
};

}  // namespace

std::unique_ptr<Source> decompressed(std::unique_ptr<Source> source) {
  // Web servers sometimes compress a .gz again. The bound stops a stream that contains itself.
  constexpr int most_layers = 2;
  for (int layer = 0; layer < most_layers; ++layer) {
    if (source->peek(gzip_magic.size()) == gzip_magic) {
      source = std::make_unique<GzipSource>(std::move(source));
    } else if (const auto packing = packing_of(*source); packing && !holds_files(*packing)) {
      source = std::make_unique<FilteredSource>(std::move(source), *packing);
    }
  }
  return source;
}

}  // namespace clsweep
