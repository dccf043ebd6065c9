// SPDX-License-Identifier: BSD-3-Clause
#include "runtime/layouts/warp_tiles.hpp"

#include <gtest/gtest.h>

namespace clsweep {
namespace {

Indices splits_of(const WarpTiles& tiles) {
  Layout layout;
  tiles.describe(layout);
  const auto table = layout.tables.at("split_rows").as<std::int32_t>();
  return {table.begin(), table.end()};
}

// In all of these a work-group has four tiles of 16.
TEST(WarpTiles, ARowThatFitsAWorkGroupIsNeverSplit) {
  const WarpTiles tiles({10, 40, 20, 64, 1}, 16, 4);
  EXPECT_EQ(tiles.start_of(1), 10);
  EXPECT_EQ(tiles.start_of(2), 64);
  EXPECT_EQ(tiles.start_of(3), 128);
  EXPECT_EQ(tiles.count(), 16);
  EXPECT_EQ(splits_of(tiles), Indices());
  EXPECT_EQ(tiles.first_row(3), 1);
  EXPECT_EQ(tiles.joins(3), 3);
  EXPECT_EQ(tiles.joins(6), 0);  // Padding, before a row that has not begun.
  EXPECT_EQ(tiles.first_row(13), 5);
}

TEST(WarpTiles, OneLongRowLetsOthersBeSplitRatherThanLeaveAWideGap) {
  const WarpTiles tiles({50, 20, 57, 130, 1}, 16, 4);
  EXPECT_EQ(tiles.start_of(1), 50);
  EXPECT_EQ(tiles.start_of(3), 128);  // A gap of one is narrow enough.
  EXPECT_EQ(splits_of(tiles), (Indices{1, 3, 4, 3, 8, 16}));
  EXPECT_EQ(tiles.joins(4), 0);  // What came before is another work-group's.
  EXPECT_EQ(tiles.joins(14), 2);
}

TEST(WarpTiles, NoRowsTakeNoTiles) {
  EXPECT_EQ(WarpTiles({}, 16, 4).count(), 0);
}

}  // namespace
}  // namespace clsweep
