// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <vector>

#include "sweep/sweep.hpp"

namespace clsweep {

struct DesignOptions {
  std::vector<fs::path> folders;  ///< Designs, or folders that hold designs.
  bool more_on_stdin = false;     ///< Separated by NUL, since a command line has a length limit.
  std::size_t shard = 0;          ///< Of the designs in name order, only those at this remainder.
  std::size_t shards = 1;
  std::vector<std::string> gpu_kinds;  ///< If there are any, the designs run only on these kinds.
};

struct LoadedDesigns {
  std::vector<Design> designs;
  ExitStatus exit_status = ExitStatus::fine;
};

/// All that were named, in that order.
std::vector<fs::path> design_folders(const DesignOptions& options);

/// The shard's folders, without reading them. One that lacks design.json is named and left out.
std::vector<fs::path> find_designs(const DesignOptions& options);

/// A design that cannot be read is reported, and the others go on.
LoadedDesigns load_designs(const DesignOptions& options);

}  // namespace clsweep
