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

/// Builds a matrix from entries in any order, in linear time. Their indices must be in range.
/// Entries at one position are summed in the order given, and zeros stay stored.
Csr assemble(std::int32_t rows, std::int32_t cols, Triplets triplets);

/// The same for the concatenation of `blocks`, which are processed in parallel.
Csr assemble_blocks(std::int32_t rows, std::int32_t cols, std::vector<Triplets> blocks);

/// Makes a proper Csr of one whose rows may hold their columns in any order, and more than once.
void sort_and_sum(Csr& matrix);

}  // namespace clsweep
