// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/ceilings.hpp"
#include "model/record.hpp"

namespace clsweep {

/// The ceilings that judge a folder's rows. The last sweep on a device and precision sets them.
class CeilingStore {
 public:
  explicit CeilingStore(fs::path folder);

  /// Stores the ceilings of a device of this machine.
  void set(const DeviceInfo& device, ElementType precision, const Ceilings& ceilings);

  std::optional<Ceilings> find(const Record& record) const;

  /// Takes in each file that is newer than the store's own file for that device.
  void merge(const std::vector<fs::path>& files);

 private:
  struct Stored {
    std::string machine, device, driver, precision, fingerprint, set_at;
    CLSWEEP_FIELDS(machine, device, driver, precision, fingerprint, set_at)
    Ceilings ceilings{};
  };

  static std::optional<Stored> read(const fs::path& file);
  Stored& place_of(const Stored& entry);
  void store(const Stored& entry);

  fs::path folder_;
  /// The keys are machine, device, driver and precision, and then the fingerprint.
  std::map<std::array<std::string, 4>, std::map<std::string, Stored>> entries_;
};

}  // namespace clsweep
