// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "sparse/csr.hpp"
#include "support/parallel.hpp"
#include "support/random.hpp"

// The steps that generators share: check the size, lay out the rows, fill them.

namespace clsweep {

/// Each purpose has its own random numbers. Changing these values changes the generated files.
enum class Draw : std::uint64_t { row_length = 1, columns = 2, values = 3, matrix = 4 };

/// Each row has a stream of its own, so the order in which threads take them is free.
inline Random random_for(std::uint64_t seed, Draw purpose, std::uint64_t index) {
  return Random(seed, static_cast<std::uint64_t>(purpose) << 32 | index);
}

/// The memory that a Csr takes.
std::uint64_t csr_bytes(std::int64_t rows, std::int64_t nnz);

/// Refuses a shape that is empty or past 32-bit indices.
void require_shape(std::int64_t rows, std::int64_t cols);

/// Refuses a bad shape, and more entries than the cells, 32-bit indices or the free memory allow.
void require_size(std::int64_t rows, std::int64_t cols, std::int64_t nnz);

/// A matrix with its row starts set and room for the entries. `length_of(row)` runs on all threads.
Csr lay_out_rows(std::int32_t rows, std::int32_t cols,
                 const std::function<std::int32_t(std::int32_t)>& length_of);

/// A thread's task has this many rows or entries, which hides the cost of taking the task.
inline constexpr std::size_t generator_grain = 1 << 16;

/// Calls task(row) on all threads, but not for empty rows at the end of the matrix. Each run of
/// rows gets its own copy of `task`, which may therefore hold scratch memory.
template <typename Task>
void parallel_rows(const Csr& matrix, const Task& task) {
  const auto first_row_from = [&](std::size_t entry) {
    const auto found =
        std::ranges::lower_bound(matrix.row_starts, static_cast<std::int32_t>(entry));
    return static_cast<std::int32_t>(found - matrix.row_starts.begin());
  };
  parallel_ranges(matrix.nnz(), generator_grain, [&](std::size_t begin, std::size_t end) {
    Task own = task;
    for (std::int32_t row = first_row_from(begin), last = first_row_from(end); row < last; ++row) {
      own(row);
    }
  });
}

inline std::span<std::int32_t> columns_of(Csr& matrix, std::int32_t row) {
  return {matrix.columns.data() + matrix.row_starts[row],
          matrix.columns.data() + matrix.row_starts[row + 1]};
}

/// Gives every entry a value from (-1, 1].
void draw_values(Csr& matrix, std::uint64_t seed);

inline constexpr std::array kinds_of_values{"ones", "constant", "symmetric"};

/// Replaces the matrix's values by values of a kind from `kinds_of_values`.
void set_values(Csr& matrix, std::string_view kind, std::uint64_t seed);

}  // namespace clsweep
