// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <vector>

#include "model/fields.hpp"

namespace clsweep {

/// Decides when a design has been sampled enough.
struct StoppingRule {
  int samples = 0;        ///< A fixed number of samples, or 0 to let the rule decide.
  double budget_s = 0.3;  ///< Wall time after which a loose interval is accepted.
  double best_ms = 0;     ///< The best median on this case so far; 0 if there is none.
  CLSWEEP_FIELDS(samples, budget_s, best_ms)

  bool is_done(const std::vector<double>& samples_ms, double elapsed_s) const;
};

}  // namespace clsweep
