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
#include <string_view>

#define REAL(function) reinterpret_cast<decltype(&(function))>(::dlsym(RTLD_NEXT, #function))

inline void note(std::string_view event) {
  if (const char* file = std::getenv("CLSWEEP_DRIVER_LOG")) {
    std::ofstream(file, std::ios::app) << event << '\n';
  }
}

struct Query {
  size_t room;
  void* value;
  size_t* size;

  template <typename Value>
  cl_int answer(const Value& given) const {
    if (size != nullptr) {
      *size = sizeof(given);
    }
    if (value != nullptr && room >= sizeof(given)) {
      std::memcpy(value, &given, sizeof(given));
    }
    return CL_SUCCESS;
  }
};
