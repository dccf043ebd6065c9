// SPDX-License-Identifier: BSD-3-Clause
// What the stand-ins for drivers share. They are preloaded, and pass on what they do not answer.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>
#include <string_view>

/// RTLD_NEXT would miss it where Python has loaded it.
inline void* loader() {
  static void* const library = ::dlopen("libOpenCL.so.1", RTLD_LAZY);
  return library;
}

#define REAL(function) reinterpret_cast<decltype(&(function))>(::dlsym(loader(), #function))

inline void note(std::string_view event, const char* log = "CLSWEEP_DRIVER_LOG") {
  if (const char* file = std::getenv(log)) {
    std::ofstream(file, std::ios::app) << event << '\n';
  }
}

inline size_t number_in(const char* variable, size_t otherwise) {
  const char* text = std::getenv(variable);
  return text != nullptr ? std::stoul(text) : otherwise;
}

struct Query {
  size_t room;
  void* value;
  size_t* size;

  template <typename Value>
  cl_int answer(const Value& given) const {
    return answer_bytes(&given, sizeof(given));
  }

  cl_int answer_text(const std::string& text) const {
    return answer_bytes(text.c_str(), text.size() + 1);
  }

  cl_int answer_bytes(const void* given, size_t bytes) const {
    if (size != nullptr) {
      *size = bytes;
    }
    if (value != nullptr && room >= bytes) {
      std::memcpy(value, given, bytes);
    }
    return CL_SUCCESS;
  }
};
