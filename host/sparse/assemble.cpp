// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/assemble.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <memory>
#include <numeric>
#include <span>

#include "support/arithmetic.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"

// Scattering entries straight to their rows would miss the cache for each one. So every block is
// first grouped by bands of rows; then each band is built on its own, within the cache.

namespace clsweep {
namespace {

constexpr std::size_t entries_per_band = 1 << 15;
constexpr std::size_t most_bands = 512;

/// The offsets say where each group starts, and where the last group ends.
using Starts = std::vector<std::int32_t>;

/// A stable counting sort by a key below `key_count`.
template <typename Key>
Starts group_by(Triplets& triplets, std::size_t key_count, Key key) {
  Starts starts(key_count + 1);
  const auto by_key = [&](const Triplet& a, const Triplet& b) { return key(a) < key(b); };
  if (std::is_sorted(triplets.begin(), triplets.end(), by_key)) {
    for (std::size_t index = 0; index < triplets.size(); ++index) {
      starts[key(triplets[index]) + 1] = static_cast<std::int32_t>(index + 1);
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin(),
                     [](std::int32_t a, std::int32_t b) { return std::max(a, b); });
    return starts;
  }
  for (const Triplet& triplet : triplets) {
    ++starts[key(triplet) + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Starts next = starts;
  for (const Triplet& triplet : Triplets(triplets)) {
    triplets[next[key(triplet)]++] = triplet;
  }
  return starts;
}

void insertion_sort(std::span<std::int32_t> columns, std::span<double> values) {
  for (std::size_t next = 1; next < columns.size(); ++next) {
    const std::int32_t column = columns[next];
    const double value = values[next];
    std::size_t place = next;
    for (; place > 0 && columns[place - 1] > column; --place) {
      columns[place] = columns[place - 1];
      values[place] = values[place - 1];
    }
    columns[place] = column;
    values[place] = value;
  }
}

void radix_sort(std::span<std::int32_t> columns, std::span<double> values) {
  const std::int32_t largest = *std::max_element(columns.begin(), columns.end());
  for (int shift = 0; shift < 32 && largest >> shift != 0; shift += 8) {
    const std::vector old_columns(columns.begin(), columns.end());
    const std::vector old_values(values.begin(), values.end());
    std::array<std::int32_t, 256> next{};
    for (const std::int32_t column : old_columns) {
      ++next[column >> shift & 0xff];
    }
    std::exclusive_scan(next.begin(), next.end(), next.begin(), 0);
    for (std::size_t index = 0; index < columns.size(); ++index) {
      const std::int32_t place = next[old_columns[index] >> shift & 0xff]++;
      columns[place] = old_columns[index];
      values[place] = old_values[index];
    }
  }
}

/// Sorts the entries [begin, end) stably by column, and returns whether a column repeats.
bool sort_row(Csr& matrix, std::int32_t begin, std::int32_t end) {
  constexpr std::size_t longest_for_insertion = 64;
  const auto columns = std::span(matrix.columns).subspan(begin, end - begin);
  const auto values = std::span(matrix.values).subspan(begin, end - begin);
  if (columns.size() <= longest_for_insertion) {
    insertion_sort(columns, values);
  } else if (!std::is_sorted(columns.begin(), columns.end())) {
    radix_sort(columns, values);
  }
  return std::adjacent_find(columns.begin(), columns.end()) != columns.end();
}

/// Fills the rows [first_row, end_row), whose entries are `runs` and go to `start` onwards.
/// Returns whether a position repeats.
bool build_band(Csr& matrix, std::int32_t first_row, std::int32_t end_row, std::int32_t start,
                const std::vector<std::span<const Triplet>>& runs) {
  // A row's slot holds its length, then its next free place, which finally is its end.
  std::int32_t* const ends = matrix.row_starts.data() + 1;
  for (const auto run : runs) {
    for (const Triplet& triplet : run) {
      ++ends[triplet.row];
    }
  }
  std::exclusive_scan(ends + first_row, ends + end_row, ends + first_row, start);
  for (const auto run : runs) {
    for (const Triplet& triplet : run) {
      const std::int32_t place = ends[triplet.row]++;
      matrix.columns[place] = triplet.col;
      matrix.values[place] = triplet.value;
    }
  }
  bool repeats = false;
  for (std::int32_t row = first_row; row < end_row; start = ends[row++]) {
    repeats |= sort_row(matrix, start, ends[row]);
  }
  return repeats;
}

void sum_duplicates(Csr& matrix) {
  std::int32_t kept = 0;
  std::int32_t entry = 0;
  for (std::int32_t row = 0; row < matrix.rows; ++row) {
    for (; entry < matrix.row_starts[row + 1]; ++entry) {
      if (kept > matrix.row_starts[row] && matrix.columns[kept - 1] == matrix.columns[entry]) {
        matrix.values[kept - 1] += matrix.values[entry];
      } else {
        matrix.columns[kept] = matrix.columns[entry];
        matrix.values[kept++] = matrix.values[entry];
      }
    }
    matrix.row_starts[row + 1] = kept;
  }
  matrix.columns.resize(kept);
  matrix.values.resize(kept);
}

/// Faulting in a large array page by page takes longer than filling it.
template <typename T>
void resize_on_huge_pages(std::vector<T>& elements, std::size_t count) {
  elements.reserve(count);
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = 1 << 21;
  void* start = elements.data();
  std::size_t bytes = count * sizeof(T);
  if (std::align(huge_page, huge_page, start, bytes) != nullptr) {
    ::madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  }
#endif
  elements.resize(count);
}

}  // namespace

Csr assemble_blocks(std::int32_t rows, std::int32_t cols, std::vector<Triplets> blocks) {
  std::size_t count = 0;
  for (const Triplets& block : blocks) {
    count += block.size();
  }
  if (count > max_index) {
    refuse("found {} entries, expected at most {} (the limit of 32-bit indices)", count, max_index);
  }
  const auto row_count = static_cast<std::size_t>(rows);
  const std::size_t wanted_bands = std::min(count / entries_per_band + 1, most_bands);
  const std::size_t band_rows = std::bit_ceil(ceil_div(row_count, wanted_bands));
  const std::size_t bands = ceil_div(row_count, band_rows);
  const std::size_t grain = bands > 1 ? 1 : max_index;  // A small matrix starts no threads.

  std::vector<Starts> band_starts(blocks.size());
  parallel_each(blocks.size(), grain, [&](std::size_t block) {
    band_starts[block] = group_by(
        blocks[block], bands,
        [shift = std::countr_zero(band_rows)](const Triplet& entry) { return entry.row >> shift; });
  });

  Csr matrix;
  matrix.rows = rows;
  matrix.cols = cols;
  parallel_each(2, grain, [&](std::size_t part) {
    if (part == 0) {
      resize_on_huge_pages(matrix.values, count);
    } else {
      resize_on_huge_pages(matrix.columns, count);
      resize_on_huge_pages(matrix.row_starts, row_count + 1);
    }
  });

  std::atomic<bool> repeats = false;
  parallel_for(bands, [&](std::size_t band) {
    std::vector<std::span<const Triplet>> runs;
    std::int32_t start = 0;
    for (std::size_t block = 0; block < blocks.size(); ++block) {
      const Starts& starts = band_starts[block];
      runs.emplace_back(blocks[block].data() + starts[band],
                        blocks[block].data() + starts[band + 1]);
      start += starts[band];
    }
    const auto first_row = static_cast<std::int32_t>(band * band_rows);
    const auto end_row = static_cast<std::int32_t>(std::min(row_count, (band + 1) * band_rows));
    if (build_band(matrix, first_row, end_row, start, runs)) {
      repeats = true;
    }
  });
  if (repeats) {
    sum_duplicates(matrix);
  }
  return matrix;
}

void sort_and_sum(Csr& matrix) {
  constexpr std::size_t rows_per_task = 1 << 14;
  std::atomic<bool> repeats = false;
  parallel_each(matrix.rows, rows_per_task, [&](std::size_t row) {
    if (sort_row(matrix, matrix.row_starts[row], matrix.row_starts[row + 1])) {
      repeats = true;
    }
  });
  if (repeats) {
    sum_duplicates(matrix);
  }
}

}  // namespace clsweep
