// SPDX-License-Identifier: BSD-3-Clause
#include "layouts/balance.hpp"

#include <algorithm>
#include <numeric>

namespace clsweep {
namespace {

/// Several for each core of a large server, yet few enough that each streams a long way.
constexpr std::int64_t most_tasks = 1024;

}  // namespace

std::vector<std::int32_t> balanced_tasks(const std::vector<std::int64_t>& costs) {
  std::vector<std::int64_t> cost_before(costs.size() + 1);
  std::inclusive_scan(costs.begin(), costs.end(), cost_before.begin() + 1);
  const std::int64_t tasks = std::min<std::int64_t>(most_tasks, std::ssize(costs));
  std::vector<std::int32_t> firsts;
  for (std::int64_t task = 0; task < tasks; ++task) {
    const auto first =
        std::lower_bound(cost_before.begin(), cost_before.end(), cost_before.back() * task / tasks);
    firsts.push_back(static_cast<std::int32_t>(first - cost_before.begin()));
  }
  firsts.push_back(static_cast<std::int32_t>(costs.size()));
  return firsts;
}

}  // namespace clsweep
