// SPDX-License-Identifier: BSD-3-Clause
#include "model/expression.hpp"

#include <gtest/gtest.h>

#include <bit>

#include "arrays/half.hpp"
#include "support/error.hpp"

namespace clsweep {
namespace {

std::int64_t result_of(std::string_view text) {
  return evaluate(text, {{"rows", 1000}, {"BLOCKDIM", 64}});
}

TEST(Expression, FollowsThePrecedenceAndRoundingOfC) {
  EXPECT_EQ(result_of("2 + 3 * 4"), 14);
  EXPECT_EQ(result_of(" (2 + 3)*4\n"), 20);
  EXPECT_EQ(result_of("10 - 3 - 2"), 5);
  EXPECT_EQ(result_of("100 / 10 / 5"), 2);
  EXPECT_EQ(result_of("-7 / 2"), -3);
  EXPECT_EQ(result_of("-7 % 2"), -1);
}

TEST(Expression, KnowsNamesAndFunctions) {
  EXPECT_EQ(result_of("ceil_div(rows, BLOCKDIM)"), 16);
  EXPECT_EQ(result_of("round_up(rows, BLOCKDIM)"), 1024);
  EXPECT_EQ(result_of("round_up(0, BLOCKDIM)"), 0);
  EXPECT_EQ(result_of("max(min(rows, 7), 3)"), 7);
  EXPECT_EQ(result_of("ceil_div(9223372036854775807, 2)"), std::int64_t{1} << 62);
}

TEST(Expression, EvaluatesOnlyTheSideThatCounts) {
  EXPECT_EQ(result_of("1 / 0 if rows < 0 else 2"), 2);
  EXPECT_EQ(result_of("rows > 0 or 1 / 0"), 1);
  EXPECT_THROW(result_of("1 if rows else misspelt"), Refusal);
}

TEST(Expression, PowersOfAnyExponentEnd) {
  EXPECT_EQ(result_of("2 ** 62"), std::int64_t{1} << 62);
  EXPECT_EQ(result_of("-1 ** 9223372036854775807"), -1);
  EXPECT_THROW(result_of("2 ** 63"), Refusal);
}

TEST(Half, EveryValueComesBackAndTiesGoToEven) {
  for (std::uint16_t bits = 0; bits < 0x7c00; ++bits) {
    const double value = std::bit_cast<Half>(bits);
    const double next = bits < 0x7bff ? std::bit_cast<Half>(std::uint16_t(bits + 1)) : 0x1p16;
    ASSERT_EQ(std::bit_cast<std::uint16_t>(Half(value)), bits);
    ASSERT_EQ(std::bit_cast<std::uint16_t>(Half(-(value + next) / 2)), 0x8000 + bits + bits % 2);
  }
  EXPECT_EQ(std::bit_cast<std::uint16_t>(Half(1.0)), 0x3c00);
}

TEST(Expression, RefusesWhatIsNoInteger) {
  for (const char* text :
       {"", "1 +", "(1", "1 2", "1.5", "0x10", "cols", "pow(2, 3)", "min(1)", "1 / 0", "1 % 0",
        "ceil_div(1, 0)", "ceil_div(-1, 2)", "9223372036854775808", "9223372036854775807 + 1",
        "round_up(9223372036854775807, 2)", "(-9223372036854775807 - 1) / -1"}) {
    EXPECT_THROW(result_of(text), Refusal) << text;
  }
  EXPECT_THROW(result_of(std::string(100'000, '-') + "1"), Refusal);
}

}  // namespace
}  // namespace clsweep
