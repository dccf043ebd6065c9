// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <map>
#include <optional>

#include "results/ceiling_store.hpp"
#include "support/file_lock.hpp"
#include "sweep/ceilings.hpp"
#include "sweep/settings.hpp"

namespace clsweep {

/// A sweep's hold on its device: the worker, the lock for timing, and the ceilings.
class DeviceUse {
 public:
  /// `store` gets the ceilings that are found, and may be null.
  DeviceUse(Worker& worker, const Settings& settings, CeilingStore* store)
      : worker_(worker), settings_(settings), store_(store), measured_(worker) {}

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

 private:
  Worker& worker_;
  const Settings& settings_;
  CeilingStore* store_;
  CachedCeilings measured_;
  std::optional<FileLock> lock_;
  std::map<ElementType, std::optional<Ceilings>> ceilings_;
};

}  // namespace clsweep
