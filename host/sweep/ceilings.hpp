// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <optional>

#include "arrays/array.hpp"
#include "model/ceilings.hpp"
#include "worker/worker.hpp"

namespace clsweep {

/// A device's measured ceilings, which the cache keeps from one command to the next. The caller
/// holds the device's lock.
class CachedCeilings {
 public:
  explicit CachedCeilings(Worker& worker);

  /// Measures the ceilings if they are missing, or were unsteady some time ago. An FPGA has no
  /// ceilings. Neither has a device that was busy or cannot run the probes, which a note reports.
  std::optional<Ceilings> of(ElementType precision);

  /// Measures again after a design has beaten the ceilings, and returns whether the probes ran.
  bool measure_again();

 private:
  void measure();

  const DeviceInfo& device_;
  Worker& worker_;
  fs::path file_;
  std::optional<MeasuredCeilings> known_;
  bool has_looked_ = false;
  int repeats_ = 0;
};

}  // namespace clsweep
