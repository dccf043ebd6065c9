// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/json.hpp"

namespace clsweep {

/// The set-ups under which each model of device was measured. Times of different set-ups are not
/// ranked together: they differ in the driver, its settings, its compute units or the timing.
class DeviceSetUps {
 public:
  void add(const Json& record);

  /// The record's set-up among those of its device, or a number that none has.
  std::size_t number_of(const Json& record) const;

  /// Whether any device has several set-ups.
  bool vary() const { return vary_; }

  /// Names what tells the record's set-up from its device's others. Empty if there are none.
  std::string label_of(const Json& record) const;

 private:
  // NOLINTNEXTLINE(bugprone-exception-escape): the check misreads Json's move.
  struct SetUp {
    Json facts;  ///< Those that any of its records states.
    /// By device and machine. They tell compute units apart where a record does not state those.
    std::map<std::string, Json> fingerprints;

    bool admits(const Json& record) const;
  };

  std::map<std::string, std::vector<SetUp>> by_device_;
  bool vary_ = false;
};

}  // namespace clsweep
