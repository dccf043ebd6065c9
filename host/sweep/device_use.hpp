// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <map>
#include <optional>

#include "results/ceiling_store.hpp"
#include "support/file_lock.hpp"
#include "sweep/settings.hpp"

namespace clsweep {

/// A sweep's hold on its device: the worker, the lock for timing, and the ceilings.
class DeviceUse {
 public:
  /// `store` gets the ceilings that are found, and may be null.
  DeviceUse(Worker& worker, const Settings& settings, CeilingStore* store);

  Worker& worker() { return worker_; }
  const DeviceInfo& info() const { return worker_.device(); }

  /// Holds the device from now until `release`.
  void lock();
  void release() { lock_.reset(); }

  /// Takes the profile's ceilings or else the measured ceilings, and stores them. The stored
  /// ceilings judge all of the folder's rows on this device, also the rows of earlier sweeps.
  void find_ceilings(ElementType precision);

  /// Judges a new record. If the record beats the ceilings, the ceilings are first measured again.
  Light light_for(const Record& record, ElementType precision);

  /// Takes the ceilings from the cache, or measures them if they are missing or were unsteady some
  /// time ago. An FPGA has no ceilings. Neither has a device that was busy or cannot run the
  /// probes, which a note reports.
  std::optional<Ceilings> measured_ceilings(ElementType precision);

 private:
  void probe();

  Worker& worker_;
  const Settings& settings_;
  CeilingStore* store_;
  std::optional<FileLock> lock_;
  std::map<ElementType, std::optional<Ceilings>> ceilings_;
  fs::path cache_file_;
  std::optional<MeasuredCeilings> measured_;
  bool has_looked_ = false;
  int repeats_ = 0;
};

}  // namespace clsweep
