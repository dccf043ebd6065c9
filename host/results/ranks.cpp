// SPDX-License-Identifier: BSD-3-Clause
#include "results/ranks.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "support/hash.hpp"

namespace clsweep {
namespace {

/// Tied finalists come first, then the other finalists, and then all other designs. Finalists are
/// ordered by their ratio to the winner, and other designs by their time.
using Order = std::pair<int, double>;

/// Scales the times of a design that dropped out early by the winner's later change of speed.
SampleSummary over_all_rounds(std::vector<double> times, const std::vector<double>& winner) {
  const double then = summarize({winner.begin(), winner.begin() + std::ssize(times)}).median;
  const double scale = then > 0 ? summarize(winner).median / then : 1;
  std::ranges::transform(times, times.begin(), [&](double time) { return time * scale; });
  return summarize(times);
}

std::vector<double> times_in(const std::map<std::string, std::vector<double>>& table,
                             const Record& record) {
  const auto found = table.find(record.id.design);
  return found != table.end() ? found->second : std::vector<double>();
}

void add_final(const Final& final, const Contest& contest, std::vector<Standing>& standings,
               std::vector<Order>& orders) {
  const std::vector<Placing> placings = place(final.turns_ms, final.tie_margin);
  const auto first =
      std::ranges::min_element(placings, {}, [](auto& at) { return at.ratio.median; });
  const std::vector<double>& winner = final.turns_ms.at(first - placings.begin());

  for (std::size_t row = 0; row < contest.size(); ++row) {
    const Record& record = *contest[row];
    Standing& standing = standings[row];
    if (!record.is_library()) {
      standing.tied = false;
    }
    standing.drift_percent = final.drift_percent;
    // Another machine's record of a finalist took no part in the final.
    if (!final.measurements.empty() &&
        std::ranges::count(final.measurements, record.measurement()) == 0) {
      continue;
    }
    std::vector<double> times = times_in(final.library_ms, record);
    const auto found = std::ranges::find(final.designs, record.id.design);
    if (found != final.designs.end()) {
      const Placing& placing = placings.at(found - final.designs.begin());
      orders[row] = {placing.tied ? 0 : 1, placing.ratio.median};
      standing.tied = placing.tied;
      times = final.turns_ms[found - final.designs.begin()];
    }
    if (times.empty()) {
      continue;
    }
    const SampleSummary time = over_all_rounds(times, winner);
    standing.final_ms = time.median;
    if (time.interval) {
      standing.final_low_ms = time.interval->low;
      standing.final_high_ms = time.interval->high;
    }
    if (const std::vector<double> wall = times_in(final.wall_ms, record); !wall.empty()) {
      standing.final_wall_ms = over_all_rounds(wall, winner).median;
    }
  }
}

/// A speed-up compares times of one clock, which is the host's if either side has no other. The
/// final's times count if both sides have them, unless the library was much slower there than in
/// its own trial: short turns can upset a library's branch prediction and spinning threads.
void compare_with(const Record& library, const Standing& theirs, const Record& record,
                  Standing& own) {
  constexpr double much_slower = 1.5;
  const bool by_host = library.usage.host_clock || record.usage.host_clock;
  const auto in_final = by_host ? &Standing::final_wall_ms : &Standing::final_ms;
  const bool by_final =
      theirs.*in_final && own.*in_final && theirs.final_ms <= much_slower * library.times->time_ms;
  const auto time_of = [&](const Times& times, const Standing& standing) {
    return (by_final ? standing.*in_final : by_host ? times.wall_ms : times.time_ms).value_or(0);
  };
  const double own_ms = time_of(*record.times, own);
  const double their_ms = time_of(*library.times, theirs);
  if (own_ms > 0 && their_ms > 0 && (!own.speedup || their_ms / own_ms < own.speedup)) {
    own.speedup = their_ms / own_ms;
    own.speedup_by =
        by_final ? (by_host ? "final_wall_ms" : "final_ms") : (by_host ? "wall_ms" : "time_ms");
    own.speedup_over = library.id.design;
  }
}

}  // namespace

std::string final_id_of(const Contest& contest) {
  std::set<std::string> members;
  for (const Record* record : contest) {
    members.insert(record->measurement());
  }
  return hash_of(to_text(members));
}

std::vector<Standing> standings_in(const Contest& contest, const std::optional<Final>& final) {
  std::vector<Standing> standings(contest.size());
  std::vector<Order> orders;
  std::vector<std::size_t> designs;
  std::vector<std::size_t> libraries;
  for (const Record* record : contest) {
    (record->is_library() ? libraries : designs).push_back(orders.size());
    orders.emplace_back(2, record->times->time_ms);
  }
  if (final) {
    add_final(*final, contest, standings, orders);
  }
  for (const std::size_t library : libraries) {
    for (std::size_t row = 0; row < contest.size(); ++row) {
      compare_with(*contest[library], standings[library], *contest[row], standings[row]);
    }
  }

  std::ranges::stable_sort(designs, {}, [&](std::size_t row) { return orders[row]; });
  for (std::size_t rank = 1; rank <= designs.size(); ++rank) {
    const Times& winner = *contest[designs.front()]->times;
    const Times& times = *contest[designs[rank - 1]]->times;
    Standing& standing = standings[designs[rank - 1]];
    standing.rank = rank;
    if (!final && (rank == 1 || (times.ci_low_ms && winner.ci_high_ms))) {
      standing.tied = rank == 1 || times.ci_low_ms <= winner.ci_high_ms;
    }
  }
  return standings;
}

}  // namespace clsweep
