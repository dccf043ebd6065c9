// SPDX-License-Identifier: BSD-3-Clause
#include "reading.hpp"

namespace clsweep {
namespace {

TEST(Smtx, GivesOnesInAPattern) {
  const Csr expected{2, 3, {0, 2, 3}, {0, 2, 1}, {1, 1, 1}};
  EXPECT_EQ(matrix_of("2, 3, 3\n0 2 3 \n2 0 1 \n"), expected);
  EXPECT_EQ(matrix_of("# pruned\r\n2,3,3\r\n0 2\r\n3 0 2 1"), expected);
  EXPECT_EQ(matrix_of("1, 3, 0\n0 0\n"), (Csr{1, 3, {0, 0}, {}, {}}));
}

TEST(Smtx, RefusesAFaultByItsLine) {
  expect_refusals({
      {"2, 3, 3000000000\n0\n", "m:1: found '3000000000', expected an entry count"},
      {"2, 3, 3\n0 2 2\n0 1 2\n", "m:2: found '2', expected a last row pointer of 3"},
      {"2, 3, 3\n0 2 3\n0 1 3\n", "m:3: found '3', expected a column index from 0 to 2"},
      {"2, 3, 3\n0 2 3\n0 1\n", "m:3: found the end of the file, expected a column index"},
      {"2, 3, 3\n0 2 3\n0 1 2\n.5\n", "m:4: found '.5', expected the end of the file"},
  });
}

}  // namespace
}  // namespace clsweep
