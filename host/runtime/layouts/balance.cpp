// SPDX-License-Identifier: BSD-3-Clause
#include "runtime/layouts/balance.hpp"

#include <algorithm>
#include <numeric>

namespace clsweep {
namespace {

/// This gives each core of a large server several tasks, yet each task streams a long way.
constexpr std::int64_t most_tasks = 1024;
constexpr std::int64_t few_tasks = 8;

/// Spare tasks let the count of tasks follow the cost closely.
constexpr std::int64_t tasks_per_piece = 4;

}  // namespace

std::vector<std::int32_t> balanced_tasks(const std::vector<std::int64_t>& costs,
                                         std::int64_t least_cost) {
  const std::int64_t total = std::reduce(costs.begin(), costs.end());
  const std::int64_t tasks = std::min(std::clamp(total / least_cost, few_tasks, most_tasks),
                                      tasks_per_piece * std::ssize(costs));
  std::vector<std::int32_t> firsts;
  std::int32_t piece = 0;
  std::int64_t cost_before = 0;
  for (std::int64_t task = 0; task < tasks; ++task) {
    // A piece goes to the task in which its middle falls.
    while (piece < std::ssize(costs) && cost_before + costs[piece] / 2 < total * task / tasks) {
      cost_before += costs[piece++];
    }
    firsts.push_back(piece);
  }
  firsts.push_back(static_cast<std::int32_t>(costs.size()));
  return firsts;
}

}  // namespace clsweep
