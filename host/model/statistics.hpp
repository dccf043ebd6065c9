// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <optional>
#include <vector>

namespace clsweep {

struct Interval {
  double low = 0;
  double high = 0;
};

struct SampleSummary {
  double median = 0;
  double minimum = 0;
  /// An interval that covers the true median with at least 95% confidence, whatever the
  /// distribution. No such interval exists below six samples.
  std::optional<Interval> interval;
};

/// `samples` must not be empty.
SampleSummary summarize(std::vector<double> samples);

}  // namespace clsweep
