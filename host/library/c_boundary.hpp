// SPDX-License-Identifier: BSD-3-Clause
// Turns C's arguments into the runtime's, and exceptions into a status.
#pragma once

#include <functional>
#include <span>

#include "arrays/array.hpp"
#include "kept_process.hpp"
#include "runtime/session.hpp"
#include "support/arithmetic.hpp"

// This header comes last, since runtime/cl.hpp chooses the version of OpenCL.
#include "clsweep.h"

namespace clsweep {

inline thread_local std::string last_error;

inline clsweep_status failure(clsweep_status status, const char* message) noexcept {
  try {
    last_error = message;
  } catch (const std::bad_alloc&) {
    last_error.clear();
  }
  return status;
}

template <typename Task>
clsweep_status status_of_task(Task task) noexcept {
  try {
    try {
      if (is_forked()) {
        refuse(
            "found a child of a process that has used OpenCL, whose driver does not survive a "
            "fork; start a new program, as Python's start method 'spawn' does");
      }
      task();
      return CLSWEEP_OK;
    } catch (const cl::Error& error) {
      const bool no_room =
          error.err() == CL_MEM_OBJECT_ALLOCATION_FAILURE || error.err() == CL_OUT_OF_HOST_MEMORY;
      return failure(no_room ? CLSWEEP_OUT_OF_MEMORY : CLSWEEP_FAILED, describe(error).c_str());
    }
  } catch (const Refusal& error) {
    return failure(CLSWEEP_REFUSED, error.what());
  } catch (const Unsupported& error) {
    return failure(CLSWEEP_UNSUPPORTED, error.what());
  } catch (const std::bad_alloc&) {
    return failure(CLSWEEP_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return failure(CLSWEEP_FAILED, error.what());
  }
}

template <typename T>
T* not_null(T* pointer, std::string_view what) {
  if (pointer == nullptr) {
    refuse("found NULL, expected {}", what);
  }
  return pointer;
}

template <typename T>
std::span<const T> list_of(const T* first, std::size_t count) {
  return {count > 0 ? not_null(first, "a list") : first, count};
}

/// Returns a view of the caller's memory, after checking its type, size and alignment.
inline Array array_of(const clsweep_array& array) {
  const char* name = not_null(array.name, "a name");
  const auto type = static_cast<std::size_t>(array.type);
  if (type >= element_types.size() || array.count > max_index) {
    refuse("{}: found {} elements of the type {}, expected a clsweep_type and at most {}", name,
           array.count, type, max_index);
  }
  const auto* first = static_cast<const char*>(array.elements);
  const std::size_t size = size_of(element_types[type]);
  if ((first == nullptr && array.count > 0) ||
      reinterpret_cast<std::uintptr_t>(first) % size != 0) {
    refuse("{}: found NULL or a misaligned address, expected elements", name);
  }
  return {element_types[type],
          {static_cast<std::int64_t>(array.count)},
          {first, array.count * size},
          nullptr};
}

template <typename Map, typename Entry, typename Convert>
Map by_name(const Entry* entries, std::size_t count, Convert convert) {
  Map map;
  for (const Entry& entry : list_of(entries, count)) {
    if (!map.emplace(not_null(entry.name, "a name"), std::invoke(convert, entry)).second) {
      refuse("found {} twice, expected it once", entry.name);
    }
  }
  return map;
}

}  // namespace clsweep
