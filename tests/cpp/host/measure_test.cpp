// SPDX-License-Identifier: BSD-3-Clause
#include <gtest/gtest.h>

#include <numeric>

#include "bench/stopping_rule.hpp"
#include "model/statistics.hpp"

namespace clsweep {
namespace {

/// count, count - 1, ... 1.
std::vector<double> countdown(std::size_t count) {
  std::vector<double> samples(count);
  std::iota(samples.rbegin(), samples.rend(), 1.0);
  return samples;
}

std::vector<double> steady(std::size_t count) {
  std::vector<double> samples(count, 1.0);
  return samples;
}

TEST(Statistics, TakesTheMedianOfOddAndEvenCounts) {
  EXPECT_EQ(summarize({9, 1, 2}).median, 2);
  EXPECT_EQ(summarize({9, 1, 2, 4}).median, 3);
  EXPECT_EQ(summarize({9, 1, 2, 4}).minimum, 1);
}

TEST(Statistics, HasTheRanksOfTheSignTest) {
  EXPECT_FALSE(summarize(countdown(5)).interval);
  for (const auto& [count, rank] : {std::pair{6, 1}, {8, 1}, {9, 2}, {20, 6}, {100, 40}}) {
    const Interval interval = summarize(countdown(count)).interval.value_or(Interval());
    EXPECT_EQ(interval.low, rank) << count;
    EXPECT_EQ(interval.high, count + 1 - rank) << count;
  }
}

TEST(Statistics, SurvivesChancesBelowTheSmallestDouble) {
  // 5000 - 1.96 * 50.
  EXPECT_NEAR(summarize(countdown(10'000)).interval.value_or(Interval()).low, 4902, 1);
}

TEST(StoppingRule, TakesExactlyTheSamplesAskedFor) {
  const StoppingRule rule{.samples = 30};
  EXPECT_FALSE(rule.is_done(steady(29), 1e6));
  EXPECT_TRUE(rule.is_done(countdown(30), 0));
}

TEST(StoppingRule, TrustsATightIntervalFromTwentySamples) {
  EXPECT_FALSE(StoppingRule().is_done(steady(19), 0));
  EXPECT_TRUE(StoppingRule().is_done(steady(20), 0));
  EXPECT_FALSE(StoppingRule().is_done(countdown(999), 0));
  EXPECT_TRUE(StoppingRule().is_done(countdown(1000), 0));
}

TEST(StoppingRule, EndsWithTheBudgetOnceThereIsAnInterval) {
  const StoppingRule rule{.budget_s = 1};
  EXPECT_FALSE(rule.is_done(countdown(5), 2));
  EXPECT_FALSE(rule.is_done(countdown(6), 0.9));
  EXPECT_TRUE(rule.is_done(countdown(6), 1));
}

TEST(StoppingRule, SparesADesignThatCannotWin) {
  EXPECT_TRUE(StoppingRule{.best_ms = 0.49}.is_done(countdown(6), 0));
  EXPECT_FALSE(StoppingRule{.best_ms = 0.51}.is_done(countdown(6), 0));
  EXPECT_TRUE(StoppingRule{.best_ms = 0.49}.is_done(countdown(1), 3.1));
  EXPECT_FALSE(StoppingRule{.best_ms = 0.49}.is_done(countdown(1), 2.9));
  EXPECT_FALSE(StoppingRule{.best_ms = 0.51}.is_done(countdown(1), 3.1));
}

}  // namespace
}  // namespace clsweep
