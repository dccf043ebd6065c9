// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "results/ranks.hpp"
#include "support/stopwatch.hpp"
#include "sweep/builds.hpp"

namespace clsweep {

/// Guards a contest against the machine's drift. A control design is timed again and again during
/// the sweep, and the finalists take turns at its end. The caller holds the device's lock.
class Finals {
 public:
  Finals(Workload workload, std::string input, const Settings& settings, Worker& worker)
      : workload_(std::move(workload)),
        input_(std::move(input)),
        settings_(settings),
        worker_(worker) {}

  /// Follows each trial, and times the control if that is due. The first design is the control.
  void observe(const Entry& entry);

  /// Chooses the contenders that a sweep of `designs` can time. A design that ran on several
  /// machines enters with this device's record. A library stays out if its file has gone, or if it
  /// cannot share the device with the designs.
  Contest finalists_of(const Contest& contest, const std::vector<Design>& designs) const;

  /// Times the finalists in rounds. `entries` and `finalists` are in the same order.
  Reply<Final> hold(const Contest& finalists, const std::vector<Entry>& entries, bool by_host);

  /// Gives the control's failure, if there has been one, to the first caller only.
  std::optional<Outcome> take_fault_of_control() { return std::exchange(control_fault_, {}); }

 private:
  /// Chooses the libraries that could be the fastest, and then the designs that could still win.
  /// There are no contenders if there is no design.
  Contest contenders_in(Contest contest) const;

  void time_control();
  double measure_tie_margin(const Entry& entry);
  double drift() const;  ///< The control's spread, as a share of its least time.

  Workload workload_;
  std::string input_;
  const Settings& settings_;
  Worker& worker_;
  std::optional<Entry> control_;
  bool control_has_failed_ = false;
  std::optional<Outcome> control_fault_;
  std::vector<double> control_ms_;
  Stopwatch since_control_;
  double control_cost_s_ = 0;
};

}  // namespace clsweep
