// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string>
#include <vector>

#include "support/files.hpp"

namespace clsweep {

/// Selects every Nth design in name order, so that N jobs can share a sweep.
struct Shard {
  std::size_t remainder = 0;
  std::size_t count = 1;

  /// Reads I/N. Schedulers count from 0 or from 1, so shard N is also shard 0.
  static Shard parse(const std::string& text);

  std::vector<fs::path> of(std::vector<fs::path> designs) const;
};

/// Lists the designs in the given order. Each path is a design or a folder of designs.
std::vector<fs::path> design_folders(const std::vector<fs::path>& given);

/// Lists the shard's designs, and notes each folder that has no design.json.
std::vector<fs::path> complete_designs(const std::vector<fs::path>& given, const Shard& shard);

}  // namespace clsweep
