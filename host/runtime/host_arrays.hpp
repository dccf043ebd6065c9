// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <algorithm>
#include <functional>

#include "arrays/array.hpp"
#include "support/parallel.hpp"

namespace clsweep {

/// Writes an array's or a buffer's contents to the memory that it is given.
using Filler = std::function<void(char*)>;

/// Makes a flat array in page-aligned memory, all of which `fill` must set.
inline Array array_filled_by(ElementType type, std::size_t count, const Filler& fill) {
  const std::size_t bytes = count * size_of(type);
  const std::shared_ptr<char> memory = raw_memory(bytes);
  fill(memory.get());
  return {type, {static_cast<std::int64_t>(count)}, {memory.get(), bytes}, memory};
}

inline Array array_of_zeros(ElementType type, std::size_t count) {
  return array_filled_by(type, count, [&](char* to) { std::fill_n(to, count * size_of(type), 0); });
}

inline void copy_in_parallel(std::string_view bytes, char* to) {
  parallel_ranges(bytes.size(), 1 << 22, [&](std::size_t begin, std::size_t end) {
    bytes.copy(to + begin, end - begin, begin);
  });
}

/// The filler refers to `values`, which must outlive it.
inline Filler copying(const Array& values) {
  return [&](char* to) { copy_in_parallel(values.bytes(), to); };
}

/// Makes a flat copy that stays valid when the original's memory changes or goes.
inline Array flat_copy_of(const Array& array) {
  return array_filled_by(array.type(), array.size(), copying(array));
}

}  // namespace clsweep
