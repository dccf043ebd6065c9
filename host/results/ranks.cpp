// SPDX-License-Identifier: BSD-3-Clause
#include "results/ranks.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "support/hash.hpp"

namespace clsweep {
namespace {

/// Scales the times of a design that dropped out early by the winner's later change of speed.
SampleSummary over_all_rounds(std::vector<double> times, const std::vector<double>& winner) {
  const double then = summarize({winner.begin(), winner.begin() + std::ssize(times)}).median;
  const double scale = then > 0 ? summarize(winner).median / then : 1;
  std::ranges::transform(times, times.begin(), [&](double time) { return time * scale; });
  return summarize(times);
}

/// A median and its 95% interval.
struct Estimate {
  double ms = 0;
  std::optional<Interval> interval;

  /// Moves the median to `moved_ms`, and the interval with it.
  Estimate moved_to(double moved_ms) const {
    const double scale = ms > 0 ? moved_ms / ms : 1;
    return {moved_ms, interval
                          ? std::optional(Interval{interval->low * scale, interval->high * scale})
                          : std::nullopt};
  }
};

/// A contestant's times on the device's clock and on the host's.
struct Clocks {
  std::optional<Estimate> device, host;
};

std::optional<Interval> interval_of(std::optional<double> low, std::optional<double> high) {
  return low && high ? std::optional(Interval{*low, *high}) : std::nullopt;
}

/// All that is known of one contestant's speed.
struct Entrant {
  Entrant(const Record& of, bool by_host) : record(of) {
    const Times& times = *of.times;
    in_sweep.device = ranked = {times.time_ms, interval_of(times.ci_low_ms, times.ci_high_ms)};
    // With too few samples on the host's clock, the device's samples show the noise.
    if (times.wall_ms) {
      const std::optional<Interval> own = interval_of(times.wall_low_ms, times.wall_high_ms);
      in_sweep.host = own ? Estimate{*times.wall_ms, own} : ranked.moved_to(*times.wall_ms);
      ranked = by_host ? *in_sweep.host : ranked;
    }
    order = {0, ranked.ms};
    standing.ranked_by_host = by_host;
  }

  const Record& record;
  Estimate ranked;
  Clocks in_sweep, in_final;
  std::optional<Placing> placing;  ///< Only a design in the final has a placing.
  std::pair<int, double> order;
  Standing standing;
};

std::optional<Estimate> estimate_in(const std::map<std::string, std::vector<double>>& table,
                                    const Record& record, const std::vector<double>& winner) {
  const auto found = table.find(record.id.design);
  if (found == table.end() || found->second.empty()) {
    return std::nullopt;
  }
  const SampleSummary time = over_all_rounds(found->second, winner);
  return Estimate{time.median, time.interval};
}

/// Gives the finalists their times, and returns the winner's.
double add_rounds(const Final& final, bool by_host, std::vector<Entrant>& entrants) {
  RoundTimes turns_ms = final.turns_ms;
  for (std::size_t at = 0; at < final.designs.size() && by_host; ++at) {
    turns_ms.at(at) = final.wall_ms.at(final.designs[at]);
  }
  const std::vector<Placing> placings = place(turns_ms, final.tie_margin);
  const auto first =
      std::ranges::min_element(placings, {}, [](auto& at) { return at.ratio.median; });
  const std::vector<double>& winner = turns_ms.at(first - placings.begin());
  std::map<std::string, std::vector<double>> device_ms = final.library_ms;
  for (std::size_t at = 0; at < final.designs.size(); ++at) {
    device_ms[final.designs[at]] = final.turns_ms.at(at);
  }
  for (Entrant& entrant : entrants) {
    const Record& record = entrant.record;
    // Another machine's record of a finalist took no part in the final.
    if (final.measurements.empty() ||
        std::ranges::count(final.measurements, record.measurement()) > 0) {
      entrant.in_final = {estimate_in(device_ms, record, winner),
                          estimate_in(final.wall_ms, record, winner)};
      const auto found = std::ranges::find(final.designs, record.id.design);
      if (found != final.designs.end()) {
        entrant.placing = placings.at(found - final.designs.begin());
      }
    }
  }
  return summarize(winner).median;
}

/// Sets the order and the tie of an entrant whose time is `ratio` times the winner's.
void place_by(double ratio, bool in_tiers, double furthest_tie, Entrant& entrant) {
  const std::optional<Placing>& placing = entrant.placing;
  // A design that is faster than a tied finalist is as good a choice.
  const bool tied = in_tiers ? placing && placing->tied : ratio <= furthest_tie;
  if (in_tiers) {
    entrant.order = {placing ? int{!tied} : 2, ratio};
  } else {
    entrant.order = {!placing && ratio <= 1, ratio};  // Only a finalist can win.
  }
  if (!entrant.record.is_library()) {
    entrant.standing.tied = tied;
  }
}

/// Puts all designs on one scale. A finalist's time is the winner's times their ratio within the
/// rounds. Another design's time is the sweep's, scaled as the finalists' times changed.
void rank_by_final(const Final& final, double winner_ms, std::vector<Entrant>& entrants) {
  std::vector<double> changes;
  double furthest_tie = 0;
  for (Entrant& entrant : entrants) {
    if (const std::optional<Placing>& placing = entrant.placing) {
      const double time_ms = winner_ms * placing->ratio.median;
      changes.push_back(entrant.ranked.ms > 0 ? time_ms / entrant.ranked.ms : 1);
      const Clocks& own = entrant.in_final;
      entrant.ranked = (entrant.standing.ranked_by_host ? own.host : own.device)->moved_to(time_ms);
      furthest_tie = std::max(furthest_tie, placing->tied ? placing->ratio.median : 0);
    }
  }
  const double change = changes.empty() ? 1 : summarize(changes).median;
  for (Entrant& entrant : entrants) {
    const std::optional<Placing>& placing = entrant.placing;
    if (!placing) {
      entrant.ranked = entrant.ranked.moved_to(entrant.ranked.ms * change);
    }
    const double ratio =
        placing ? placing->ratio.median : entrant.ranked.ms / std::max(winner_ms, 1e-9);
    place_by(ratio, final.ranks_in_tiers, furthest_tie, entrant);
    entrant.standing.drift_percent = final.drift_percent;
  }
}

/// Gives the interval of a quotient of independent times, whose relative errors add in squares.
std::optional<Interval> interval_of_quotient(const Estimate& above, const Estimate& below) {
  if (!above.interval || !below.interval || above.interval->low <= 0 || below.interval->low <= 0) {
    return std::nullopt;
  }
  const auto reach = [&](double above_end, double below_end) {
    return std::exp(std::hypot(std::log(above_end / above.ms), std::log(below_end / below.ms)));
  };
  const double quotient = above.ms / below.ms;
  return Interval{quotient / reach(above.interval->low, below.interval->high),
                  quotient * reach(above.interval->high, below.interval->low)};
}

void set_ends(std::optional<double>& low, std::optional<double>& high,
              const std::optional<Interval>& interval) {
  low = interval ? std::optional(interval->low) : std::nullopt;
  high = interval ? std::optional(interval->high) : std::nullopt;
}

/// A speed-up compares times of one clock, which is the host's if either side has no other. The
/// final's times count if both sides have them, unless a short library was much slower there than
/// in its own trial: short turns can upset a library's branch prediction and spinning threads.
void compare_with(const Entrant& library, Entrant& entrant) {
  constexpr double much_slower = 1.5;
  constexpr double short_ms = 1;
  const bool by_host = library.record.usage.host_clock || entrant.record.usage.host_clock;
  const auto clock = by_host ? &Clocks::host : &Clocks::device;
  const double trial_ms = library.in_sweep.device->ms;
  const bool by_final =
      library.in_final.*clock && entrant.in_final.*clock &&
      (trial_ms > short_ms || library.in_final.device->ms <= much_slower * trial_ms);
  const auto stage = by_final ? &Entrant::in_final : &Entrant::in_sweep;
  const Estimate own = (entrant.*stage.*clock).value_or(Estimate());
  const Estimate theirs = (library.*stage.*clock).value_or(Estimate());
  Standing& standing = entrant.standing;
  if (own.ms > 0 && theirs.ms > 0 && (!standing.speedup || theirs.ms / own.ms < standing.speedup)) {
    standing.speedup = theirs.ms / own.ms;
    set_ends(standing.speedup_low, standing.speedup_high,
             &library == &entrant ? Interval{1, 1} : interval_of_quotient(theirs, own));
    standing.speedup_own_ms = own.ms;
    standing.speedup_library_ms = theirs.ms;
    standing.speedup_by =
        by_final ? (by_host ? "final_wall_ms" : "final_ms") : (by_host ? "wall_ms" : "time_ms");
    standing.speedup_over = library.record.id.design;
    standing.speedup_over_incumbent = library.record.code.incumbent;
  }
}

Standing standing_of(const Entrant& entrant) {
  Standing standing = entrant.standing;
  if (const auto& [device, host] = entrant.in_final; device) {
    standing.final_ms = device->ms;
    set_ends(standing.final_low_ms, standing.final_high_ms, device->interval);
    standing.final_wall_ms = host ? std::optional(host->ms) : std::nullopt;
  }
  if (standing.rank) {
    standing.ranked_ms = entrant.ranked.ms;
    set_ends(standing.ranked_low_ms, standing.ranked_high_ms, entrant.ranked.interval);
  }
  return standing;
}

}  // namespace

bool is_ranked_by_host(const Contest& contest) {
  return std::ranges::any_of(
      contest, [](const Record* record) { return record->usage.calling_thread.value; });
}

std::string final_id_of(const Contest& contest) {
  std::set<std::string> members;
  for (const Record* record : contest) {
    members.insert(record->measurement());
  }
  return hash_of(to_text(members));
}

std::vector<Standing> standings_in(const Contest& contest, const std::optional<Final>& final) {
  const bool by_host = is_ranked_by_host(contest);
  std::vector<Entrant> entrants;
  entrants.reserve(contest.size());
  std::vector<Entrant*> designs;
  std::vector<Entrant*> rivals;
  for (const Record* record : contest) {
    Entrant& entrant = entrants.emplace_back(*record, by_host);
    if (!record->is_library()) {
      designs.push_back(&entrant);
    }
    if (record->is_library() || record->code.incumbent) {
      rivals.push_back(&entrant);
    }
  }
  if (final) {
    rank_by_final(*final, add_rounds(*final, by_host, entrants), entrants);
  }
  for (const Entrant* rival : rivals) {
    std::ranges::for_each(entrants, [&](Entrant& entrant) { compare_with(*rival, entrant); });
  }

  std::ranges::stable_sort(designs, {}, &Entrant::order);
  for (std::size_t rank = 1; rank <= designs.size(); ++rank) {
    const std::optional<Interval>& winner = designs.front()->ranked.interval;
    Entrant& design = *designs[rank - 1];
    design.standing.rank = rank;
    if (!final && (rank == 1 || (design.ranked.interval && winner))) {
      design.standing.tied = rank == 1 || design.ranked.interval->low <= winner->high;
    }
  }
  std::vector<Standing> standings;
  std::ranges::transform(entrants, std::back_inserter(standings), standing_of);
  return standings;
}

}  // namespace clsweep
