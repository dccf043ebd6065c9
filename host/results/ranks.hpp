// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/ties.hpp"
#include "results/row.hpp"

namespace clsweep {

/// The sound records of one problem, on one set-up of a model of device and in one cache mode.
using Contest = std::vector<const Record*>;

/// The finalists' times in each round of a final.
struct Final {
  static constexpr int schema = 2;

  double tie_margin = widest_tie_margin;
  std::vector<std::string> designs;
  RoundTimes turns_ms;  ///< The times are in the order of `designs`.
  std::map<std::string, std::vector<double>> library_ms;
  std::map<std::string, std::vector<double>> wall_ms;
  std::vector<double> control_ms;
  std::optional<double> drift_percent;
  std::vector<std::string> measurements;  ///< The records that took part, if the final says.
  CLSWEEP_FIELDS(tie_margin, designs, turns_ms, library_ms, wall_ms, control_ms, drift_percent,
                 measurements)

  /// Whether tied finalists rank before the other finalists, and those before all other designs,
  /// whatever their times.
  bool ranks_in_tiers = false;
};

/// Whether the host's clock ranks the contest. It must if a design runs on the calling thread,
/// whose whole gain lies outside the time that the device reports.
bool is_ranked_by_host(const Contest& contest);

/// Names a contest's final. The name changes when the contest gains, loses or replaces a record.
std::string final_id_of(const Contest& contest);

/// Gives each record its standing. Without a final, the sweep's own times and intervals decide. A
/// library has no rank. The fastest library or incumbent gives every record its speed-up.
std::vector<Standing> standings_in(const Contest& contest, const std::optional<Final>& final);

}  // namespace clsweep
