// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <cstdint>
#include <vector>

#include "sparse/assemble.hpp"

namespace clsweep {

/// Collects entries in blocks, so that growing never copies them.
class TripletBlocks {
 public:
  void add(const Triplet& entry) {
    constexpr std::size_t block_entries = 1 << 16;
    if (blocks_.empty() || blocks_.back().size() == block_entries) {
      const std::size_t room = blocks_.empty() ? 0 : block_entries;  // A small file stays cheap.
      blocks_.emplace_back().reserve(room);
    }
    blocks_.back().push_back(entry);
  }

  std::vector<Triplets> take() { return std::move(blocks_); }

 private:
  std::vector<Triplets> blocks_;
};

/// Compressed sparse columns, counted from 0.
struct Csc {
  std::vector<std::int32_t> column_starts;
  std::vector<std::int32_t> rows;
  std::vector<double> values;
};

/// The starts must ascend from 0 and stay within the rows and the values.
std::vector<Triplets> entries_of(const Csc& columns);

/// A matrix that stores every element of the row-major `values`.
Csr full_matrix(std::int32_t rows, std::int32_t cols, std::vector<double> values);

}  // namespace clsweep
