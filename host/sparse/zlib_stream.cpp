// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/zlib_stream.hpp"

#include <zlib.h>

#include <algorithm>
#include <new>

#include "support/error.hpp"

namespace clsweep {
namespace {

class ZlibSource final : public Source {
 public:
  ZlibSource(Source& packed, std::size_t bytes)
      : Source(packed.name()), packed_(packed), left_(bytes) {
    if (inflateInit(&stream_) != Z_OK) {
      throw std::bad_alloc();
    }
  }
  ~ZlibSource() override { inflateEnd(&stream_); }

 private:
  static constexpr std::size_t piece = 1 << 16;

  std::size_t produce(char* into, std::size_t count) override {
    const auto room = static_cast<uInt>(std::min(count, piece));
    stream_.next_out = reinterpret_cast<Bytef*>(into);
    stream_.avail_out = room;
    while (stream_.avail_out == room && status_ != Z_STREAM_END) {
      if (stream_.avail_in == 0) {
        input_ = packed_.take(std::min(left_, piece));
        left_ -= input_.size();
        stream_.next_in = reinterpret_cast<Bytef*>(input_.data());
        stream_.avail_in = static_cast<uInt>(input_.size());
      }
      status_ = inflate(&stream_, Z_NO_FLUSH);
      require_intact();
    }
    return room - stream_.avail_out;
  }

  void require_intact() const {
    if (status_ == Z_BUF_ERROR) {
      refuse("{}: found compressed data that ends early, expected the whole file", name());
    }
    if (status_ != Z_OK && status_ != Z_STREAM_END) {
      refuse("{}: found damaged compressed data ({}), expected an intact file", name(),
             stream_.msg != nullptr ? stream_.msg : zError(status_));
    }
    if (status_ == Z_STREAM_END && left_ + stream_.avail_in > 0) {
      refuse("{}: found compressed data {} bytes short of its stated size, expected an intact file",
             name(), left_ + stream_.avail_in);
    }
  }

  Source& packed_;
  std::size_t left_;
  std::string input_;
  z_stream stream_{};
  int status_ = Z_OK;
};

}  // namespace

std::unique_ptr<Source> inflated(Source& packed, std::size_t bytes) {
  return std::make_unique<ZlibSource>(packed, bytes);
}

}  // namespace clsweep
