// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <vector>

#include "cases/inputs.hpp"
#include "sweep/settings.hpp"
#include "sweep/tally.hpp"

namespace clsweep {

struct SweepOptions {
  ProblemOptions problem;
  Settings settings;
  fs::path out;   ///< The folder for records and results.csv; may be empty.
  fs::path save;  ///< The folder for the outputs; may be empty.
};

/// Builds the designs and runs each on each input, on the worker's device. A design that fails and
/// an input that is refused do not stop the others.
ExitStatus sweep(std::vector<Design> designs, Worker& worker, const SweepOptions& options,
                 const Listeners& listeners);

}  // namespace clsweep
