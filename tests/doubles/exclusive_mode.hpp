// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstdlib>

/// An NVIDIA card in exclusive compute mode has one context at a time, whether OpenCL's or CUDA's.
/// If CLSWEEP_DOUBLE_EXCLUSIVE names a file, a context holds a lock on it until its process ends.
inline bool admits_a_context() {
  const char* file = std::getenv("CLSWEEP_DOUBLE_EXCLUSIVE");
  if (file == nullptr) {
    return true;
  }
  const int descriptor = ::open(file, O_CREAT | O_RDWR | O_CLOEXEC, 0600);
  const bool is_free = ::flock(descriptor, LOCK_EX | LOCK_NB) == 0;
  if (!is_free) {
    ::close(descriptor);
  }
  return is_free;
}
