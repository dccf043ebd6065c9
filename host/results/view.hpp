// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "results/rows.hpp"

namespace clsweep {

/// Looks up the finals and the ceilings, on which the judgements in a row rest.
struct Evidence {
  std::function<std::optional<Final>(const Contest&)> final_of;
  std::function<std::optional<Ceilings>(const Record&)> ceilings_of;
};

/// Labels a record that is shown, and judges it by the ceilings.
Row unranked_row(const Rows& rows, const Record& record, const Evidence& evidence);

/// Gives the ranked row of each record. The CSV, the terminal, the report and the API show these.
std::vector<Row> view(const Rows& rows, const std::vector<const Record*>& records,
                      const Evidence& evidence);

}  // namespace clsweep
