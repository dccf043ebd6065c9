// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <array>
#include <set>
#include <string>
#include <vector>

#include "model/design.hpp"
#include "model/json.hpp"

namespace clsweep {

inline constexpr std::array area_columns{
    "logic",     "registers",  "ram_blocks", "dsp",        "fmax_mhz",
    "clock_mhz", "logic_unit", "area_scope", "area_stage", "initiation_interval"};

/// The columns of results.csv: the fixed ones, and the knobs and sizes that were added.
class CsvColumns {
 public:
  void add_knob(const std::string& knob);

  /// The column `device_setup` is there only where it tells rows apart.
  void add_device_setup() { has_device_setup_ = true; }

  /// Adds the record's knobs and sizes.
  void add_those_of(const Json& record);

  std::vector<std::string> names() const;
  std::string header() const;
  std::string row(const Json& record) const;

 private:
  std::set<std::string> knobs_;
  std::set<std::string> sizes_;
  bool has_device_setup_ = false;
};

/// The columns that name a design. `knob_columns` lists its knobs that are not in upper case.
Json design_fields(const Design& design);

/// Any table. Its numbers keep all their digits, since they may be a user's own.
std::string csv_table(const std::vector<std::string>& columns, const Json& rows);

/// Text as one cell that a spreadsheet shows and never evaluates.
std::string csv_text(std::string_view text);

}  // namespace clsweep
