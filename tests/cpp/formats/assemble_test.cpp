// SPDX-License-Identifier: BSD-3-Clause
#include "sparse/assemble.hpp"

#include <gtest/gtest.h>

#include <map>
#include <numeric>

#include "support/random.hpp"

namespace clsweep {
namespace {

Csr assembled_by_map(std::int32_t rows, std::int32_t cols, const std::vector<Triplets>& blocks) {
  std::map<std::pair<std::int32_t, std::int32_t>, double> sums;
  for (const Triplets& block : blocks) {
    for (const Triplet& entry : block) {
      sums[{entry.row, entry.col}] += entry.value;
    }
  }
  Csr matrix{rows, cols, std::vector<std::int32_t>(rows + 1), {}, {}};
  for (const auto& [position, sum] : sums) {
    ++matrix.row_starts[position.first + 1];
    matrix.columns.push_back(position.second);
    matrix.values.push_back(sum);
  }
  std::partial_sum(matrix.row_starts.begin(), matrix.row_starts.end(), matrix.row_starts.begin());
  return matrix;
}

// The sums round, so equality also shows that duplicates are added in the order given.
TEST(Assemble, AgreesWithAMapForShortLongAndEmptyRows) {
  Random random(1);
  for (const auto& [rows, cols] : {std::pair(1, 1), {3, 2147483647}, {301, 300}, {200001, 5}}) {
    std::vector<Triplets> blocks;
    for (const int size : {30000, 0, 1, 40000}) {
      for (Triplet& entry : blocks.emplace_back(size)) {
        entry = {static_cast<std::int32_t>(random.below(rows)),
                 static_cast<std::int32_t>(random.below(cols)), random.signed_unit() / 3};
      }
    }
    EXPECT_TRUE(assemble_blocks(rows, cols, blocks) == assembled_by_map(rows, cols, blocks))
        << rows << " x " << cols;
  }
}

TEST(Assemble, TakesMatricesWithoutEntries) {
  EXPECT_EQ(assemble_blocks(0, 0, {}), Csr{});
  EXPECT_EQ(assemble_blocks(2, 3, {}), (Csr{2, 3, {0, 0, 0}, {}, {}}));
}

}  // namespace
}  // namespace clsweep
