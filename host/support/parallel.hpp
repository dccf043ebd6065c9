// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstddef>
#include <functional>

// Compiles a hot function once for each width of vector, and picks at run time.
#if defined(__x86_64__) && !defined(__clang__)
#define CLSWEEP_FOR_WIDE_VECTORS                                                          \
  __attribute__((target_clones("avx512f", "avx2", "default"), optimize("vect-cost-model=" \
                                                                       "dynamic")))
#else
#define CLSWEEP_FOR_WIDE_VECTORS
#endif

namespace clsweep {

/// The number of processors that this process may use.
std::size_t thread_count();

/// Calls task(0) ... task(count - 1) on all processors. If tasks throw, the exception of the lowest
/// index is rethrown, so that an error message never depends on timing.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task);

/// Calls task(begin, end) on all processors, for pieces of [0, count) that are `grain` long.
void parallel_ranges(std::size_t count, std::size_t grain,
                     const std::function<void(std::size_t, std::size_t)>& task);

/// Works like parallel_ranges(), but calls task(index) for each index of a piece.
template <typename Task>
void parallel_each(std::size_t count, std::size_t grain, Task task) {
  parallel_ranges(count, grain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t index = begin; index < end; ++index) {
      task(index);
    }
  });
}

}  // namespace clsweep
