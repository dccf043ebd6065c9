// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <cstdint>
#include <vector>

#include "sparse/csr.hpp"

namespace clsweep {

/// One entry of a matrix, with 0-based indices.
struct Triplet {
  std::int32_t row = 0;
  std::int32_t col = 0;
  double value = 0;
};

using Triplets = std::vector<Triplet>;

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

/// Builds a matrix from blocks of entries in any order, in linear time and in parallel. The indices
/// must be in range. Entries at one position are summed in the order given, and zeros stay stored.
Csr assemble_blocks(std::int32_t rows, std::int32_t cols, std::vector<Triplets> blocks);

/// Sorts each row of `matrix` by column, and sums the entries of a column that repeats.
void sort_and_sum(Csr& matrix);

}  // namespace clsweep
