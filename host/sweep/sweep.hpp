// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <functional>
#include <vector>

#include "cases/inputs.hpp"
#include "model/design.hpp"
#include "sweep/settings.hpp"

namespace clsweep {

/// The worst of these that happened is the exit status.
enum class ExitStatus { fine = 0, design_failed = 1, refused = 2 };

struct SweepOptions {
  ProblemOptions problem;
  Settings settings;
  fs::path out;   ///< Where records and results.csv are kept; empty for nowhere.
  fs::path save;  ///< Where outputs are written; empty for nowhere.
};

struct Listeners {
  std::function<void(const Json&)> on_record;  ///< Each record, new or reused, at once.
  std::function<void(const Json&)> on_row;     ///< The same with its rank, once that is known.
  std::function<void(const std::string& input)> on_refusal;
};

/// Builds the designs and runs each on each input. A design that fails and an input that is
/// refused do not stop the others.
ExitStatus sweep(const std::vector<Design>& designs, const DeviceInfo& device,
                 const SweepOptions& options, const Listeners& listeners);

}  // namespace clsweep
