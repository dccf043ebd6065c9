// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <set>
#include <string>
#include <vector>

#include "model/record.hpp"

namespace clsweep {

/// The columns of results.csv: the fixed columns, and the knobs and sizes that were added.
class CsvColumns {
 public:
  void add_knobs(const Json& knobs);
  void add_sizes(const Integers& dimensions);

  /// The column `device_setup` is wanted only where it tells rows apart.
  std::vector<std::string> names(bool with_device_setup = false) const;

 private:
  std::set<std::string> knobs_;
  std::set<std::string> sizes_;
};

std::string csv_header(std::vector<std::string> columns);

/// Reals are rounded to `digits`. Without `digits` they keep all, as a user's own figures must.
std::string csv_line(std::vector<std::string> columns, const Json& cells,
                     std::optional<int> digits = 7);

/// Quotes text as one cell that a spreadsheet shows and never evaluates.
std::string csv_text(std::string_view text);

}  // namespace clsweep
