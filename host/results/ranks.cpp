// SPDX-License-Identifier: BSD-3-Clause
#include "results/ranks.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "model/identity.hpp"
#include "model/ties.hpp"
#include "support/hash.hpp"

namespace clsweep {
namespace {

/// Finalists come first, the tied ones before the others. Each kind is ordered by its own figure.
using Order = std::pair<int, double>;

/// The machine may have changed speed after a design dropped out. The winner's times say how.
SampleSummary over_all_rounds(std::vector<double> times, const std::vector<double>& winner) {
  const double then = summarize({winner.begin(), winner.begin() + std::ssize(times)}).median;
  const double scale = then > 0 ? summarize(winner).median / then : 1;
  std::ranges::transform(times, times.begin(), [&](double time) { return time * scale; });
  return summarize(times);
}

void add_final(const Json& final, const std::vector<const Json*>& contest, std::vector<Json>& ranks,
               std::vector<Order>& orders) {
  const auto finalists = field<std::vector<std::string>>(final, "designs");
  const auto round_times = field<RoundTimes>(final, "turns_ms");
  const std::vector<Placing> placings =
      place(round_times, field_or(final, "tie_margin", widest_tie_margin));
  const auto first =
      std::ranges::min_element(placings, {}, [](auto& at) { return at.ratio.median; });
  const std::vector<double>& winner = round_times.at(first - placings.begin());
  for (std::size_t row = 0; row < contest.size(); ++row) {
    ranks[row]["tied"] = false;
    if (final.contains("drift_percent")) {
      ranks[row]["drift_percent"] = final["drift_percent"];
    }
    const auto found = std::ranges::find(finalists, field<std::string>(*contest[row], "design"));
    if (found == finalists.end()) {
      continue;
    }
    const Placing& placing = placings.at(found - finalists.begin());
    const SampleSummary time = over_all_rounds(round_times[found - finalists.begin()], winner);
    orders[row] = {placing.tied ? 0 : 1, placing.ratio.median};
    ranks[row].update({{"tied", placing.tied}, {"final_ms", time.median}});
    if (time.interval) {
      ranks[row].update(
          {{"final_low_ms", time.interval->low}, {"final_high_ms", time.interval->high}});
    }
  }
}

}  // namespace

bool is_ranked(const Json& record) {
  return record.contains("time_ms") && !field_or(record, "emulated", false);
}

std::string final_id_of(const std::vector<const Json*>& contest) {
  std::set<std::string> members;
  for (const Json* record : contest) {
    members.insert(measurement_of(*record));
  }
  return hash_of(to_text(members));
}

std::vector<Json> ranks_of(const std::vector<const Json*>& contest,
                           const std::optional<Json>& final) {
  std::vector<Json> ranks(contest.size(), Json::object());
  std::vector<Order> orders;
  orders.reserve(contest.size());
  for (const Json* record : contest) {
    orders.emplace_back(2, field<double>(*record, "time_ms"));
  }
  if (final) {
    add_final(*final, contest, ranks, orders);
  }
  std::vector<std::size_t> rows(contest.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::stable_sort(rows, {}, [&](std::size_t row) { return orders[row]; });

  const Json& winner = *contest[rows.front()];
  for (std::size_t rank = 1; rank <= rows.size(); ++rank) {
    const Json& record = *contest[rows[rank - 1]];
    Json& entry = ranks[rows[rank - 1]];
    entry["rank"] = rank;
    if (!final && (rank == 1 || (record.contains("ci_low_ms") && winner.contains("ci_high_ms")))) {
      entry["tied"] = rank == 1 || record["ci_low_ms"] <= winner["ci_high_ms"];
    }
  }
  return ranks;
}

}  // namespace clsweep
