// SPDX-License-Identifier: BSD-3-Clause
#include "model/expression.hpp"

#include <gtest/gtest.h>

#include "support/error.hpp"

namespace clsweep {
namespace {

std::int64_t value_of(std::string_view text) {
  return evaluate(text, {{"rows", 1000}, {"BLOCKDIM", 64}});
}

TEST(Expression, FollowsThePrecedenceAndRoundingOfC) {
  EXPECT_EQ(value_of("2 + 3 * 4"), 14);
  EXPECT_EQ(value_of(" (2 + 3)*4\n"), 20);
  EXPECT_EQ(value_of("10 - 3 - 2"), 5);
  EXPECT_EQ(value_of("100 / 10 / 5"), 2);
  EXPECT_EQ(value_of("-7 / 2"), -3);
  EXPECT_EQ(value_of("-7 % 2"), -1);
}

TEST(Expression, KnowsNamesAndFunctions) {
  EXPECT_EQ(value_of("ceil_div(rows, BLOCKDIM)"), 16);
  EXPECT_EQ(value_of("round_up(rows, BLOCKDIM)"), 1024);
  EXPECT_EQ(value_of("round_up(0, BLOCKDIM)"), 0);
  EXPECT_EQ(value_of("max(min(rows, 7), 3)"), 7);
  EXPECT_EQ(value_of("ceil_div(9223372036854775807, 2)"), std::int64_t{1} << 62);
}

TEST(Expression, RefusesWhatIsNoInteger) {
  for (const char* text :
       {"", "1 +", "(1", "1 2", "1.5", "0x10", "cols", "pow(2, 3)", "min(1)", "1 / 0", "1 % 0",
        "ceil_div(1, 0)", "ceil_div(-1, 2)", "9223372036854775808", "9223372036854775807 + 1",
        "round_up(9223372036854775807, 2)", "(-9223372036854775807 - 1) / -1"}) {
    EXPECT_THROW(value_of(text), Refusal) << text;
  }
  EXPECT_THROW(value_of(std::string(100'000, '-') + "1"), Refusal);
}

}  // namespace
}  // namespace clsweep
