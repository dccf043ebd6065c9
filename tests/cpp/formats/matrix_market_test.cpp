// SPDX-License-Identifier: BSD-3-Clause
#include <limits>

#include "reading.hpp"

namespace clsweep {
namespace {

std::string general(std::string_view rest) {
  return market("coordinate real general\n").append(rest);
}

std::string scalar(std::string_view value) {
  return general("1 1 1\n1 1 ").append(value);
}

/// Long enough for several batches of chunks. Entry k is on line k + 2.
std::string diagonal_entries(int count) {
  std::string lines;
  for (int entry = 1; entry <= count; ++entry) {
    lines += fmt::format("{0} {0} {0}.5\n", entry);
  }
  return lines;
}

TEST(MatrixMarket, SortsSumsDuplicatesAndKeepsZeros) {
  EXPECT_EQ(matrix_of(general("3 4 5\n3 4 1\n1 2 0\n3 1 2\n3 4 -1\n3 1 0.5\n")),
            (Csr{3, 4, {0, 1, 1, 3}, {1, 0, 3}, {0, 2.5, 0}}));
}

TEST(MatrixMarket, MirrorsEntriesFromEitherSideButNotTheDiagonal) {
  EXPECT_EQ(matrix_of(market("coordinate integer symmetric\n3 3 3\n2 1 5\n1 3 6\n2 2 7\n")),
            (Csr{3, 3, {0, 2, 4, 5}, {1, 2, 0, 1, 0}, {5, 6, 5, 7, 6}}));
  EXPECT_EQ(matrix_of(market("coordinate pattern skew-symmetric\n2 2 1\n2 1\n")),
            (Csr{2, 2, {0, 1, 2}, {1, 0}, {-1, 1}}));
}

TEST(MatrixMarket, ReadsArraysColumnByColumn) {
  EXPECT_EQ(matrix_of(market("array real general\n2 3\n1\n2\n3\n0\n5\n6\n")),
            (Csr{2, 3, {0, 3, 6}, {0, 1, 2, 0, 1, 2}, {1, 3, 5, 2, 0, 6}}));
  EXPECT_EQ(matrix_of(market("array real symmetric\n2 2\n1\n2\n3\n")),
            (Csr{2, 2, {0, 2, 4}, {0, 1, 0, 1}, {1, 2, 2, 3}}));
  EXPECT_EQ(matrix_of(market("array real skew-symmetric\n3 3\n1\n2\n3\n")),
            (Csr{3, 3, {0, 2, 4, 6}, {1, 2, 0, 2, 0, 1}, {-1, -2, 1, -3, 2, 3}}));
}

TEST(MatrixMarket, ReadsEverySpellingOfANumber) {
  for (const char* spelling : {"25", "+25.", ".25e2", "2.5E+001", "2.5D+01", "250d-1", "2.5Q1",
                               "0.25+002", "0000000000025", "25%note", "25 # note"}) {
    EXPECT_EQ(matrix_of(scalar(spelling)).values.at(0), 25) << spelling;
  }
  EXPECT_EQ(matrix_of(scalar("1e-999")).values.at(0), 0);
  EXPECT_EQ(matrix_of(general("2.0 2e0 1\n+2 1.000000e+00 3\n")), (Csr{2, 2, {0, 0, 1}, {0}, {3}}));
}

TEST(MatrixMarket, NeverReadsPartOfAWordAsANumber) {
  for (const std::string word : {"1,5", "1.2.3", "1e", "1d", "0x10", "+-1", "-", "3-100", "1/2"}) {
    expect_refusals({{scalar(word), "m:3: found '" + word + "', expected a value"}});
  }
}

TEST(MatrixMarket, RefusesValuesThatThePrecisionCannotHold) {
  expect_refusals({
      {scalar("NaN"), "m:3: found 'NaN', expected a finite value"},
      {scalar("-inf"), "m:3: found '-inf', expected a finite value"},
      {scalar("1D999"), "m:3: found '1D999', expected a finite value that f64 can hold"},
  });
  expect_refusals(
      {{scalar("-3.5e38"), "m:3: found '-3.5e38', expected a finite value that f32 can hold"},
       {general("1 2 2\n1 2 3e38\n1 2 3e38\n"),
        "m: found entries at row 1, column 2 that sum to 6e+38, expected a finite value"}},
      ElementType::f32);
  EXPECT_EQ(matrix_of(scalar("3.5e38")).values.at(0), 3.5e38);
  EXPECT_EQ(static_cast<float>(matrix_of(scalar("3.4028235e38"), ElementType::f32).values.at(0)),
            std::numeric_limits<float>::max());
}

TEST(MatrixMarket, RefusesABadHeader) {
  expect_refusals({
      {" \n", "m:1: found an empty file, expected a matrix"},
      {market("coordinate complex general\n"), "m:1: found 'complex', expected the field real"},
      {market("coordinate real\n"), "m:1: found the end of the banner, expected the symmetry"},
      {market("array pattern general\n"), "m:1: found the field pattern, expected real or integer"},
      {general("% note\n"), "m:2: found the end of the file, expected the size line"},
      {general("2 2\n"), "m:2: found '2 2', expected the size line with its entry count"},
      {market("array real symmetric\n2 3\n"), "m:2: found 2 rows and 3 columns, expected a square"},
  });
}

TEST(MatrixMarket, RefusesSizesBeyond32BitsBeforeTheFirstEntry) {
  expect_refusals({
      {general("2147483648 1 1\n"),
       "m:2: found '2147483648', expected a row count from 0 to 2147483647 (the limit of 32-bit"},
      {general("1 1 18446744073709551617\n"), "m:2: found '18446744073709551617', expected an"},
      {market("array real general\n50000 50000\n"), "m:2: found a matrix of 2500000000 entries"},
      {market("coordinate real symmetric\n10 10 2000000000\n"),
       "m:2: found a matrix of 3999999990 entries"},
  });
}

TEST(MatrixMarket, RefusesABadEntryByItsLine) {
  expect_refusals({
      {general("2 3 1\n\n% note\n0 1 1\n"), "m:5: found '0', expected a row index from 1 to 2"},
      {general("2 3 1\n1 4 1\n"), "m:3: found '4', expected a column index from 1 to 3"},
      {general("2 3 1\n1 1.5 1\n"), "m:3: found '1.5', expected a column index"},
      {general("2 3 2\n1 1\n2 2 2\n"), "m:3: found the end of the line, expected a value"},
      {scalar("1 2"), "m:3: found '2', expected the end of the line after the value"},
      {general("2 3 1\n1 1 1\n\n2 2 2\n"),
       "m:5: found entry number 2, expected the 1 entry that line 2 declares"},
      {general("2 3 2\n1 1 1\n\n"),
       "m:3: found the end of the file after 1 entry, expected the 2 entries that line 2 declares"},
  });
}

TEST(MatrixMarket, RefusesEntriesThatContradictTheBanner) {
  expect_refusals({
      {market("coordinate pattern general\n1 1 1\n1 1 5\n"), "m:3: found '5', expected the end"},
      {market("coordinate integer general\n1 1 1\n1 1 2.5\n"), "m:3: found the value 2.5"},
      {market("coordinate real skew-symmetric\n2 2 1\n2 2 4\n"),
       "m:3: found the value 4 on the diagonal, expected 0"},
      {market("coordinate real symmetric\n3 3 3\n1 2 4\n3 1 1\n\n2 1 4\n"),
       "m:6: found entry (2, 1) after (1, 2) on line 3, expected one triangle"},
  });
}

TEST(MatrixMarket, ReadsALongFileAndNamesItsFirstFault) {
  const std::string entries = diagonal_entries(300000);
  const Csr matrix = matrix_of(general("300000 300000 300000\n") + entries);
  ASSERT_EQ(matrix.nnz(), 300000);
  for (std::int32_t row = 0; row < matrix.rows; ++row) {
    ASSERT_EQ(matrix.columns[matrix.row_starts[row]], row);
    ASSERT_EQ(matrix.values[row], row + 1.5);
  }
  expect_refusals({
      {general("250000 300000 300000\n") + entries, "m:250003: found '250001', expected a row"},
      {general("300000 300000 200000\n") + entries + "x\n", "m:200003: found entry number 200001"},
  });
}

TEST(MatrixMarket, NamesASizeLineInACommentWhateverFaultFollows) {
  for (const auto* rest : {"coordinate pattern general\n% 4 4 2\n2 1\n3 2\n",
                           "coordinate integer general\n%4 4 2\n2 1 5\n3 2 1\n",
                           "array real general\n% 2 1\n1.5\n2.5\n"}) {
    EXPECT_NE(
        refusal_of([&] { matrix_of(market(rest)); }).find("size line is missing because line 2"),
        std::string::npos)
        << rest;
  }
}

}  // namespace
}  // namespace clsweep
