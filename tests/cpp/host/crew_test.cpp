// SPDX-License-Identifier: BSD-3-Clause
#include "support/crew.hpp"

#include <gtest/gtest.h>

#include <stdexcept>

namespace clsweep {
namespace {

TEST(Crew, RunsEachPartOnceForSeveralCallers) {
  Crew crew(3);
  const auto call_often = [&] {
    std::array<int, 3> runs{};
    for (int job = 1; job <= 20'000; ++job) {
      crew.run(runs.size(), [&](std::size_t part) { ++runs.at(part); });
      ASSERT_EQ(runs, (std::array{job, job, job}));
    }
  };
  const std::jthread other(call_often);
  call_often();
}

TEST(Crew, AHelperWakesAndItsFailureReachesTheCaller) {
  Crew crew(2);
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  std::atomic<bool> has_helped = false;
  const auto part = [&](std::size_t index) {
    if (index == 0) {
      has_helped.wait(false);
      return;
    }
    has_helped = true;
    has_helped.notify_all();
    throw std::runtime_error("failed");
  };
  EXPECT_THROW(crew.run(2, part), std::runtime_error);
  EXPECT_NO_THROW(crew.run(2, [](std::size_t) {}));
}

}  // namespace
}  // namespace clsweep
