// SPDX-License-Identifier: BSD-3-Clause
#include "bench/stopping_rule.hpp"

#include "model/statistics.hpp"

namespace clsweep {
namespace {

constexpr std::size_t fewest_samples = 6;      // Fewer samples give no 95% interval.
constexpr std::size_t contender_samples = 20;  // A few samples can agree by chance.
constexpr std::size_t most_samples = 1000;
constexpr double tight_width = 0.02;  // The interval's width as a share of the median.
constexpr double far_slower = 2;
/// After this many budgets, a far slower design stops even without an interval.
constexpr double hopeless_budgets = 10;

}  // namespace

bool StoppingRule::is_done(const std::vector<double>& samples_ms, double elapsed_s) const {
  const std::size_t count = samples_ms.size();
  if (samples > 0) {
    return count >= static_cast<std::size_t>(samples);
  }
  if (count == 0) {
    return false;
  }
  const SampleSummary summary = summarize(samples_ms);
  const bool cannot_win = best_ms > 0 && summary.minimum > far_slower * best_ms;
  if (count < fewest_samples) {
    return cannot_win && elapsed_s >= hopeless_budgets * budget_s;
  }
  const bool tight = count >= contender_samples &&
                     summary.interval->high - summary.interval->low <= tight_width * summary.median;
  return cannot_win || tight || elapsed_s >= budget_s || count >= most_samples;
}

}  // namespace clsweep
