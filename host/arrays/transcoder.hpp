// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <iconv.h>

#include <cstdint>
#include <span>
#include <string_view>

#include "support/error.hpp"

namespace clsweep {

/// Converts text between two encodings, named as iconv names them.
class Transcoder {
 public:
  Transcoder(const char* from, const char* to) : handle_(::iconv_open(to, from)) {
    if (reinterpret_cast<std::intptr_t>(handle_) == -1) {
      refuse("this system's iconv cannot convert {} to {}", from, to);
    }
  }
  Transcoder(const Transcoder&) = delete;
  Transcoder& operator=(const Transcoder&) = delete;
  ~Transcoder() { ::iconv_close(handle_); }

  /// Consumes `text` until it is invalid or `into` is full. Returns the number of bytes written.
  std::size_t convert(std::string_view& text, std::span<char> into) {
    char* input = const_cast<char*>(text.data());
    char* output = into.data();
    std::size_t unread = text.size();
    std::size_t room = into.size();
    ::iconv(handle_, &input, &unread, &output, &room);
    text.remove_prefix(text.size() - unread);
    return into.size() - room;
  }

 private:
  iconv_t handle_;
};

}  // namespace clsweep
