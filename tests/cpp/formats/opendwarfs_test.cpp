// SPDX-License-Identifier: BSD-3-Clause
#include "reading.hpp"

namespace clsweep {
namespace {

/// One 2 x 3 matrix of three entries, with its three arrays on lines 3 to 5.
std::string file_of(std::string_view pointers, std::string_view columns, std::string_view values) {
  return fmt::format("1\n2 3 3 500000 50.0 1.5 0.5\n{}\n{}\n{}\n", pointers, columns, values);
}

TEST(OpenDwarfs, GivesEveryMatrixOfAFile) {
  const std::string text = "# two\n2\n\n1\n2\n1\n0\n0\n1\n-nan\n0 1\n1\n2.5\n2 2 0 0 0 0 0 0 0 0";
  EXPECT_EQ(parse_matrices("m", text),
            (std::vector<Csr>{{1, 2, {0, 1}, {1}, {2.5}}, {2, 2, {0, 0, 0}, {}, {}}}));
}

TEST(OpenDwarfs, SortsRowsAndSumsDuplicates) {
  EXPECT_EQ(matrix_of(file_of("0 0 3", "2 0 2", "1 2 4")), (Csr{2, 3, {0, 0, 2}, {0, 2}, {2, 5}}));
}

TEST(OpenDwarfs, RefusesAFaultByItsLine) {
  expect_refusals({
      {file_of("1 2 3", "0 1 2", "1 2 3"), "m:3: found '1', expected a first row pointer of 0"},
      {file_of("0 4 3", "0 1 2", "1 2 3"), "m:3: found '4', expected a row pointer from 0 to 3"},
      {file_of("0 1 2", "0 1 2", "1 2 3"), "m:3: found '2', expected a last row pointer of 3"},
      {file_of("0 1 3", "0 1 3", "1 2 3"), "m:4: found '3', expected a column index from 0 to 2"},
      {file_of("0 1 3", "0 1 2", "1 inf 3"), "m:5: found 'inf', expected a finite value"},
      {file_of("0 1 3", "0 1 2", "1 2"), "m:5: found the end of the file, expected a value"},
      {file_of("0 1 3", "0 1 2", "1 2 3 4"), "m:5: found '4', expected the end of the file"},
      {"1\n3 3 2 0 0 0 0\n0 2 1 2", "m:3: found '1', expected a row pointer of 2"},
  });
  expect_refusals({{file_of("0 1 3", "0 1 2", "1 1e39 3"), "m:5: found '1e39', expected a finite"}},
                  ElementType::f32);
}

TEST(OpenDwarfs, IsNoEdgeListHoweverItsLinesBreak) {
  EXPECT_EQ(matrix_of("1 1\n2 1\n0 0\n0 0\n0 1\n1 7\n"), (Csr{1, 2, {0, 1}, {1}, {7}}));
  std::string longer_than_the_head = "1 9999\n1 0\n0 0\n0 0\n";
  for (int line = 0; line < 5000; ++line) {
    longer_than_the_head += "0 0\n";
  }
  EXPECT_EQ(matrix_of(longer_than_the_head).rows, 9999);
}

TEST(OpenDwarfs, SaysWhyOtherNumbersWereTakenForIt) {
  expect_refusals(
      {{"2\n2 2 1 1 5 2 2 6\n",
        "m:2: found '6', expected a first row pointer of 0 (without a %%MatrixMarket banner"}});
}

}  // namespace
}  // namespace clsweep
