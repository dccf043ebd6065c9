// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sweep/sweep.hpp"

namespace clsweep {

/// The times of two designs in each of several processes, or the outcome that prevented them.
struct Retimed {
  Outcome outcome;
  std::vector<double> before_ms{};
  std::vector<double> after_ms{};
  std::optional<std::string> side{};  ///< The design that failed: `before` or `after`.
  CLSWEEP_FIELDS(before_ms, after_ms, side)
};

/// Times pairs of designs in alternating rounds, on the case with the given hash. Several fresh
/// processes take part, since times differ more between processes than within a process.
std::vector<Retimed> retime(const std::vector<Design>& pairs, const DeviceInfo& device,
                            const SweepOptions& options, const std::string& case_hash);

}  // namespace clsweep
