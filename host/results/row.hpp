// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/ceilings.hpp"
#include "model/record.hpp"

namespace clsweep {

/// A record's place in its contest.
struct Standing {
  std::optional<std::size_t> rank;
  std::optional<bool> tied;
  std::optional<double> final_ms, final_low_ms, final_high_ms, final_wall_ms, drift_percent;
  /// The time by which a design is ranked, and which people are shown.
  std::optional<double> ranked_ms, ranked_low_ms, ranked_high_ms;
  Flag ranked_by_host;
  std::optional<double> speedup, speedup_low, speedup_high;
  std::optional<double> speedup_own_ms, speedup_library_ms;  ///< Their ratio is the speed-up.
  std::optional<std::string> speedup_by;    ///< The column from which those two times come.
  std::optional<std::string> speedup_over;  ///< The library that the speed-up refers to.
  Flag speedup_over_incumbent;  ///< Whether an incumbent design stands for that library.
  CLSWEEP_FIELDS(rank, tied, final_ms, final_low_ms, final_high_ms, final_wall_ms, drift_percent,
                 ranked_ms, ranked_low_ms, ranked_high_ms, ranked_by_host, speedup, speedup_low,
                 speedup_high, speedup_own_ms, speedup_library_ms, speedup_by, speedup_over,
                 speedup_over_incumbent)
};

/// The cells of a row that depend on the folder's other records and on its ceilings.
struct Context {
  std::string input_name;
  std::optional<std::string> problem;  ///< All rows of one problem share this hash.
  std::string kind;
  std::optional<std::string> device_setup;
  Flag off_target;
  std::optional<std::vector<Level>> caches;  ///< A winner's row has the caches, for the roofline.
  CLSWEEP_FIELDS(input_name, problem, kind, device_setup, off_target, caches)
};

/// A record with the judgements that are made anew whenever it is shown.
struct Row {
  /// A row starts with the judgements that the record stored.
  Row(const Record& shown, std::string input_label);

  const Record* record;
  std::string input;
  std::optional<std::string> label;
  Light light;
  Area area;
  Standing standing;
  Context context;
};

/// Gives a row as the CSV, the terminal and Python get it: an object with a key for each column.
Json cells_of(const Row& row);

/// Gives the row of a design that has been synthesized and has not run.
Json cells_of(const DesignId& id, const Outcome& outcome, double build_ms, const Area& area);

bool is_upper_case(std::string_view column);

/// A knob whose name means something else in a row gets a prefix.
std::string column_of_knob(const std::string& knob);

}  // namespace clsweep
