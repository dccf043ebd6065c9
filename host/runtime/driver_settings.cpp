// SPDX-License-Identifier: BSD-3-Clause
#include <array>
#include <atomic>
#include <cstdlib>
#include <thread>

#include "runtime/devices.hpp"
#include "support/parallel.hpp"

namespace clsweep {
namespace {

// These variables set PoCL's thread count. Every release of PoCL knows and prefers the first.
constexpr std::array pocl_thread_counts{"POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT",
                                        "POCL_MAX_COMPUTE_UNITS"};

std::atomic<bool> is_calling_thread_allowed = false;
std::atomic<bool> is_calling_thread_asked_for = false;

}  // namespace

bool has_asked_for_calling_thread() {
  return is_calling_thread_asked_for;
}

void allow_calling_thread() {
  is_calling_thread_allowed = true;
}

void compile_as_in_a_program() {
  ::setenv("POCL_WORK_GROUP_SPECIALIZATION", "1", 0);
}

void set_driver_defaults() {
  if (is_calling_thread_allowed && std::getenv("POCL_DEVICES") == nullptr) {
    ::setenv("POCL_DEVICES", "basic pthread", 0);
    is_calling_thread_asked_for = true;
  }
#ifdef __x86_64__
  // Intel's runtime compiles for SSE on an AMD processor, slowly and at times wrongly.
  if (__builtin_cpu_is("amd") && __builtin_cpu_supports("avx2")) {
    ::setenv(intel_instruction_set, __builtin_cpu_supports("avx512vl") ? "skx" : "core-avx2", 0);
  }
#endif
  // Otherwise PoCL compiles again at each kernel's first launch: serially, under the time limit
  // for running, and outside build_ms.
  ::setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
  for (const char* name : pocl_thread_counts) {
    if (const char* count = std::getenv(name)) {
      ::setenv(pocl_thread_counts[0], count, 0);
      return;  // PoCL aborts when it pins more threads than there are processors.
    }
  }
  if (thread_count() == std::thread::hardware_concurrency()) {
    ::setenv("POCL_AFFINITY", "1", 0);  // Pinned threads give steadier times.
  } else {
    // Pinning would escape `taskset` or a scheduler's allotment.
    ::setenv(pocl_thread_counts[0], std::to_string(thread_count()).c_str(), 0);
  }
}

}  // namespace clsweep
