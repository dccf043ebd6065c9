// SPDX-License-Identifier: BSD-3-Clause
#include "model/ties.hpp"

#include <gtest/gtest.h>

#include <random>

namespace clsweep {
namespace {

/// The machine's speed changes threefold from round to round, and each turn has noise of its own.
RoundTimes rounds_of(const std::vector<double>& true_ms, std::size_t rounds, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> machine(1, 3);
  std::lognormal_distribution<double> noise(0, 0.04);
  RoundTimes turns(true_ms.size());
  for (std::size_t round = 0; round < rounds; ++round) {
    const double slowness = machine(random);
    for (std::size_t design = 0; design < true_ms.size(); ++design) {
      turns[design].push_back(true_ms[design] * slowness * noise(random));
    }
  }
  return turns;
}

TEST(Ties, EqualDesignsTieAndOneAFifthSlowerDoesNot) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    const std::vector<Placing> placings = place(rounds_of({1.2, 1, 1, 1}, 18, seed));
    EXPECT_FALSE(placings[0].tied) << seed;
    EXPECT_TRUE(placings[1].tied && placings[2].tied && placings[3].tied) << seed;
  }
}

TEST(Ties, ADesignThatDroppedOutCannotWinOnTheQuietRounds) {
  const std::vector<double> steady{2, 2, 2, 2, 2, 2, 9, 9, 9, 9, 9, 9, 9, 9};
  const std::vector<Placing> placings = place({{3, 3, 3, 3, 3, 3}, steady});
  EXPECT_EQ(placings[0].ratio.median, 1.5);
  EXPECT_TRUE(placings[0].settled && !placings[0].tied);
  EXPECT_EQ(placings[1].ratio.median, 1);
}

TEST(Ties, TheMarginFollowsTheNoise) {
  EXPECT_EQ(tie_margin_from({100, 100.1, 100.2}), narrowest_tie_margin);
  EXPECT_NEAR(tie_margin_from({100, 101.5, 101}), 0.03, 1e-12);
  EXPECT_EQ(tie_margin_from({100, 130}), widest_tie_margin);
  EXPECT_EQ(tie_margin_from({100}), widest_tie_margin);

  const RoundTimes three_percent_apart{std::vector(18, 1.0), std::vector(18, 1.03)};
  EXPECT_TRUE(place(three_percent_apart)[1].tied);
  EXPECT_FALSE(place(three_percent_apart, narrowest_tie_margin)[1].tied);
}

TEST(Ties, TooFewRoundsDecideNothing) {
  const std::vector<Placing> placings = place({{1, 1, 1}, {5, 5, 5}});
  EXPECT_TRUE(placings[1].tied);
  EXPECT_FALSE(placings[1].settled);
}

}  // namespace
}  // namespace clsweep
