// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/record.hpp"

namespace clsweep {

/// The set-ups under which each model of device was measured. Set-ups differ in the driver, its
/// settings, the compute units or the timing method, so their times are not ranked together.
class DeviceSetUps {
 public:
  /// Returns the number of the record's set-up among those of its device.
  std::size_t add(const Bench& bench);

  /// Gives the number without adding the set-up. An unknown set-up gets the next free number.
  std::size_t number_of(const Bench& bench) const;

  /// Whether any device has several set-ups.
  bool vary() const { return vary_; }

  /// Names the facts that tell a set-up from the device's other set-ups, if the device has several.
  std::optional<std::string> difference_of(const Bench& bench) const;

  /// Gives the last label that a user gave to the set-up.
  std::optional<std::string> label_of(const Bench& bench) const;

 private:
  struct SetUp {
    Bench bench;
    /// The fingerprint of each slot tells set-ups apart where a record states no compute units.
    std::map<std::string, std::string> fingerprints;

    bool admits(const Bench& other) const;
  };

  std::map<std::string, std::vector<SetUp>> by_device_;
  bool vary_ = false;
};

}  // namespace clsweep
