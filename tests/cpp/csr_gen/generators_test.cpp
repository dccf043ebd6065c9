// SPDX-License-Identifier: BSD-3-Clause
#include "csr_gen/generators.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "csr_gen/column_sampler.hpp"
#include "csr_gen/normal.hpp"
#include "support/error.hpp"

namespace clsweep {
namespace {

using Indices = std::vector<std::int32_t>;

Indices columns_in(const Csr& matrix, std::int32_t row) {
  return {matrix.columns.begin() + matrix.row_starts[row],
          matrix.columns.begin() + matrix.row_starts[row + 1]};
}

Indices row_lengths(const Csr& matrix) {
  Indices lengths(matrix.rows);
  for (std::int32_t row = 0; row < matrix.rows; ++row) {
    lengths[row] = matrix.row_starts[row + 1] - matrix.row_starts[row];
  }
  return lengths;
}

void expect_well_formed(const Csr& matrix) {
  ASSERT_EQ(matrix.row_starts.size(), matrix.rows + 1U);
  ASSERT_EQ(matrix.row_starts.front(), 0);
  ASSERT_TRUE(std::is_sorted(matrix.row_starts.begin(), matrix.row_starts.end()));
  ASSERT_EQ(std::ssize(matrix.columns), matrix.nnz());
  ASSERT_EQ(std::ssize(matrix.values), matrix.nnz());
  for (std::int32_t row = 0; row < matrix.rows; ++row) {
    std::int32_t previous = -1;
    for (const std::int32_t column : columns_in(matrix, row)) {
      ASSERT_GT(column, previous) << "row " << row;
      previous = column;
    }
    ASSERT_LT(previous, matrix.cols) << "row " << row;
  }
  EXPECT_TRUE(std::all_of(matrix.values.begin(), matrix.values.end(),
                          [](double value) { return value > -1 && value <= 1 && value != 0; }));
}

TEST(Uniform, SpreadsAnExactCountEvenly) {
  for (const std::int64_t nnz : {0, 1, 36, 38, 500, 20000, 37000}) {
    const Csr matrix = uniform_matrix(37, 1000, nnz, 1);
    expect_well_formed(matrix);
    EXPECT_EQ(matrix.nnz(), nnz);
    const Indices lengths = row_lengths(matrix);
    const auto [shortest, longest] = std::minmax_element(lengths.begin(), lengths.end());
    EXPECT_LE(*longest - *shortest, 1);
  }
}

TEST(Uniform, ReachesAcrossTheWidestMatrix) {
  const Csr matrix = uniform_matrix(1, 2147483647, 100000, 1);
  expect_well_formed(matrix);
  EXPECT_LT(matrix.columns.front(), 1000000);
  EXPECT_GT(matrix.columns.back(), 2146000000);
}

TEST(ColumnSampler, DrawsEverySubsetOfADenseRowEquallyOften) {
  ColumnSampler sampler(5);
  Random random(1);
  std::map<Indices, int> counts;
  Indices row(2);
  for (int draw = 0; draw < 20000; ++draw) {
    sampler.fill(row, random);
    ++counts[row];
  }
  EXPECT_EQ(counts.size(), 10U);
  for (const auto& subset : counts) {
    EXPECT_NEAR(subset.second, 2000, 200);
  }
}

TEST(ColumnSampler, DrawsEveryColumnOfASparseRowEquallyOften) {
  ColumnSampler sampler(200);
  Random random(1);
  Indices counts(200);
  Indices row(3);
  for (int draw = 0; draw < 40000; ++draw) {
    sampler.fill(row, random);
    ASSERT_TRUE(row[0] < row[1] && row[1] < row[2]);
    for (const std::int32_t column : row) {
      ++counts.at(column);
    }
  }
  for (const std::int32_t count : counts) {
    EXPECT_NEAR(count, 600, 110);
  }
}

TEST(PortableLog, AgreesWithTheLibrary) {
  for (const double x : {1e-30, 1e-3, 0.25, 0.5, 0.7, 0.999999, 1.0, 1234.5}) {
    EXPECT_NEAR(portable_log(x), std::log(x), 1e-13);
  }
}

TEST(OpenDwarfs, RowLengthsAreNormal) {
  const Csr matrix = opendwarfs_matrix(4000, 1000, 100000, 0.1, 1);
  expect_well_formed(matrix);
  double squares = 0;
  double within_one_deviation = 0;
  for (const std::int32_t length : row_lengths(matrix)) {
    squares += (length - 100) * (length - 100);
    within_one_deviation += std::abs(length - 100) <= 10 ? 1 : 0;
  }
  EXPECT_NEAR(matrix.nnz() / 4000.0, 100, 0.6);
  EXPECT_NEAR(std::sqrt(squares / 4000), 10, 0.5);
  EXPECT_NEAR(within_one_deviation / 4000, 0.706, 0.03);
}

TEST(OpenDwarfs, RowLengthsStayWithinTwiceTheMeanAndTheWidth) {
  for (const auto& [density_ppm, limit] : {std::pair{100000, 20}, std::pair{800000, 100}}) {
    const Indices lengths = row_lengths(opendwarfs_matrix(200, 100, density_ppm, 5, 1));
    EXPECT_EQ(*std::min_element(lengths.begin(), lengths.end()), 0);
    EXPECT_EQ(*std::max_element(lengths.begin(), lengths.end()), limit);
  }
}

TEST(Banded, FillsTheBand) {
  const Csr matrix = banded_matrix(4, 1, 1);
  expect_well_formed(matrix);
  EXPECT_EQ(matrix.row_starts, (Indices{0, 2, 5, 8, 10}));
  EXPECT_EQ(matrix.columns, (Indices{0, 1, 0, 1, 2, 1, 2, 3, 2, 3}));
  EXPECT_EQ(banded_matrix(3, 0, 1).columns, (Indices{0, 1, 2}));
  EXPECT_EQ(banded_matrix(3, 2147483647, 1).nnz(), 9);
}

TEST(Stencil, JoinsNeighboursWithoutWrappingAround) {
  const Csr star = stencil_matrix(2, 3, Stencil::star, 1);
  EXPECT_EQ(columns_in(star, 2), (Indices{1, 2, 5}));
  EXPECT_EQ(columns_in(star, 4), (Indices{1, 3, 4, 5, 7}));
  EXPECT_EQ(columns_in(stencil_matrix(2, 3, Stencil::box, 1), 2), (Indices{1, 2, 4, 5}));
  EXPECT_EQ(columns_in(stencil_matrix(3, 3, Stencil::star, 1), 13),
            (Indices{4, 10, 12, 13, 14, 16, 22}));
  EXPECT_EQ(columns_in(stencil_matrix(3, 3, Stencil::box, 1), 0),
            (Indices{0, 1, 3, 4, 9, 10, 12, 13}));
  EXPECT_EQ(stencil_matrix(3, 1, Stencil::box, 1).columns, Indices{0});
}

TEST(Rmat, QuadrantsGetTheirShares) {
  // So few draws that hardly any two meet in a cell.
  const QuadrantShares shares{0.4, 0.3, 0.2, 0.1};
  const Csr matrix = rmat_matrix(16, 50000, shares, 1);
  expect_well_formed(matrix);
  for (const int bit : {0, 7, 15}) {
    QuadrantShares found{};
    for (std::int32_t row = 0; row < matrix.rows; ++row) {
      for (const std::int32_t column : columns_in(matrix, row)) {
        found[2 * (row >> bit & 1) + (column >> bit & 1)] += 1.0 / matrix.nnz();
      }
    }
    for (std::size_t quadrant = 0; quadrant < shares.size(); ++quadrant) {
      EXPECT_NEAR(found[quadrant], shares[quadrant], 0.01) << "bit " << bit;
    }
  }
}

TEST(Rmat, MergesDrawsOfOneCell) {
  const Csr matrix = rmat_matrix(2, 100, {0, 1, 0, 0}, 1);
  EXPECT_EQ(matrix.row_starts, (Indices{0, 1, 1, 1, 1}));
  EXPECT_EQ(matrix.columns, Indices{3});
  EXPECT_EQ(rmat_matrix(0, 16, graph500_shares, 1).nnz(), 1);
}

TEST(Repeated, ShiftsEachCopyAlongTheDiagonal) {
  const Csr block{2, 3, {0, 2, 2}, {0, 2}, {5, 7}};
  const Csr twice{4, 6, {0, 2, 2, 4, 4}, {0, 2, 3, 5}, {5, 7, 5, 7}};
  EXPECT_EQ(repeated_matrix(block, 1), block);
  EXPECT_EQ(repeated_matrix(block, 2), twice);
}

TEST(Generators, RefuseWhatCannotBeBuilt) {
  EXPECT_THROW(uniform_matrix(0, 3, 0, 1), Refusal);
  EXPECT_THROW(uniform_matrix(3, 3, 10, 1), Refusal);
  EXPECT_THROW(opendwarfs_matrix(3, 3, NAN, 0, 1), Refusal);
  EXPECT_THROW(opendwarfs_matrix(3, 3, 5000, -1, 1), Refusal);
  EXPECT_THROW(banded_matrix(3, -1, 1), Refusal);
  EXPECT_THROW(stencil_matrix(4, 3, Stencil::star, 1), Refusal);
  EXPECT_THROW(stencil_matrix(3, 2147483647, Stencil::box, 1), Refusal);
  EXPECT_THROW(rmat_matrix(31, 1, graph500_shares, 1), Refusal);
  EXPECT_THROW(rmat_matrix(4, 1, {1.5, -0.5, 0, 0}, 1), Refusal);
  EXPECT_THROW(repeated_matrix(banded_matrix(3, 1, 1), 1 << 30), Refusal);
}

}  // namespace
}  // namespace clsweep
