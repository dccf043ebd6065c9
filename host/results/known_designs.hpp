// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/synthesis.hpp"
#include "results/row.hpp"

namespace clsweep {

/// Checks a sweep's records against the designs that its folder holds today.
class KnownDesigns {
 public:
  /// The designs in `about_to_run` count as the folder's own, wherever they live.
  KnownDesigns(fs::path sweep, const std::vector<Design>& about_to_run);

  /// Whether the record's design is here at all.
  bool has(const Record& record) { return known(record.id.design).files_hash.has_value(); }

  /// Whether the design is as it was when it ran. A design that is not here counts as unchanged.
  bool is_unchanged_since(const Record& record);

  /// Whether neither the design nor the operation that it was generated from has changed.
  bool is_current(const Record& record) {
    return !known(record.id.design).is_outdated && is_unchanged_since(record);
  }

  /// Whether the design's synthesis still leads to the record.
  bool synthesis_supports(const Record& record);

  /// A shown record replaces the row of its design's synthesis, unless the synthesis failed.
  void drop_synthesis_row_for(const Record& record);

  /// A design that ran from source gets the area of its latest synthesis.
  Area area_of(const Record& record) const;

  /// The rows of the designs that have only been synthesized.
  std::vector<Json> synthesis_rows() const;

 private:
  struct Known {
    std::optional<std::string> files_hash;  ///< The hash is missing if the design is not here.
    fs::path folder;
    bool is_outdated = false;
    std::optional<Design> for_fpga;
    Area area;
    bool failed_synthesis = false;
    Json synthesis_row;  ///< The row is null without a synthesis, or once a record replaces it.
  };

  void learn(const Design& design);
  Known& known(const std::string& name);

  fs::path folder_;
  std::map<std::string, Known> designs_;
};

}  // namespace clsweep
