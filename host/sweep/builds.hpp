// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <vector>

#include "model/design.hpp"
#include "sweep/settings.hpp"

namespace clsweep {

// NOLINTNEXTLINE(bugprone-exception-escape): the check misreads Json's move.
struct Build {
  Json outcome;     ///< The fields that it gives a record: status, message, build_ms, the area.
  fs::path binary;  ///< Exists if the status is `ok`.
  /// What an FPGA vendor's compiler contributed, for the record's key. Empty if nothing.
  std::string synthesis{};
  Json parameters = Json::object();  ///< Of its kernels; see model/parameters.hpp.
};

/// Builds, in parallel, the designs that have no stored build for this device. A build is stored
/// with its compiler's log in the design's build/TARGET/, or in the cache if that is read-only.
/// The caller's worker takes part, so that what it builds later finds the compiler loaded.
/// An FPGA takes the binary of the vendor's compiler instead.
std::vector<Build> build_designs(const std::vector<Design>& designs, const DeviceInfo& device,
                                 const Settings& settings, Worker& first_worker);

}  // namespace clsweep
