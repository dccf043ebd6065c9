// SPDX-License-Identifier: BSD-3-Clause
#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "bench/compare.hpp"
#include "operations/rounding.hpp"

namespace clsweep {
namespace {

TEST(ReferenceSum, KeepsWhatADoubleLoses) {
  ReferenceSum<double> cancelled(1e20);
  cancelled.add_product(1, 3);
  cancelled.add_product(-1e10, 1e10);
  EXPECT_EQ(cancelled.value(), 3);
  EXPECT_EQ(cancelled.magnitude(), 2e20);

  ReferenceSum<double> rounded(-1);
  rounded.add_product(1 + 0x1p-30, 1 - 0x1p-30);
  EXPECT_EQ(rounded.value(), -0x1p-60);
}

TEST(ReferenceSum, AllowsOneRoundingPerTermAndOneMore) {
  ReferenceSum<float> sum(1);
  sum.add_product(2, 3);
  sum.add_product(-1, 3);
  EXPECT_EQ(sum.value(), 4);
  EXPECT_NEAR(sum.bound(), 3 * 0x1p-24 * 10, 1e-12);
}

TEST(ReferenceSum, AllowsFlushingASubnormalFactor) {
  ReferenceSum<float> sum(0);
  sum.add_product(0x1p-130, 0x1p100);
  EXPECT_GE(sum.bound(), 0x1p-30);
}

Comparison compared(std::vector<float> found) {
  return compare("y", Array(std::move(found)),
                 {Array(std::vector{1.0, 2.0, 3.0}), Array(std::vector{0.0, 0.5, 0.25})});
}

TEST(Compare, GivesTheLargestShareOfABound) {
  EXPECT_EQ(compared({1, 2, 3}).error_ratio, 0);
  EXPECT_EQ(compared({1, 2.125, 2.875}).error_ratio, 0.5);
  EXPECT_FALSE(compared({1, 2.5, 3.25}).fault);
}

TEST(Compare, NamesTheFirstWrongElement) {
  const Comparison comparison = compared({1, 2.75, 4.5});
  EXPECT_EQ(comparison.fault, "y[1] is 2.75, expected 2 within 0.5; 2 of 3 elements are wrong");
  EXPECT_EQ(comparison.error_ratio, 6);
}

TEST(Compare, FailsNanInfinityAndAnyErrorWhereNoneIsAllowed) {
  using Limits = std::numeric_limits<float>;
  for (const float first : {Limits::quiet_NaN(), Limits::infinity(), 1 + Limits::epsilon()}) {
    EXPECT_TRUE(compared({first, 2, 3}).fault) << first;
    EXPECT_TRUE(std::isinf(compared({first, 2, 3}).error_ratio)) << first;
  }
}

}  // namespace
}  // namespace clsweep
