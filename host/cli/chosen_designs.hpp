// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string>
#include <vector>

#include "cases/design_folders.hpp"
#include "sweep/sweep.hpp"

namespace clsweep {

struct DesignOptions {
  std::vector<fs::path> folders;  ///< Each folder is a design, or holds designs.
  bool more_on_stdin = false;     ///< Paths that exceed a command line come separated by NUL.
  Shard shard;
  std::vector<std::string> gpu_kinds;  ///< Unless empty, the list limits where the designs run.
};

struct LoadedDesigns {
  std::vector<Design> designs;
  ExitStatus exit_status = ExitStatus::fine;
};

std::vector<fs::path> named_designs(const DesignOptions& options);

/// A design that cannot be read is reported, and the others go on.
LoadedDesigns load_designs(const DesignOptions& options);

}  // namespace clsweep
