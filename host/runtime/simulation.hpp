// SPDX-License-Identifier: BSD-3-Clause
// C simulation: a kernel in HLS C++, compiled by this machine's compiler and called as a function.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "model/design.hpp"
#include "model/device_info.hpp"

namespace clsweep {

/// Whether the design is in HLS C++, and the device is no board of AMD's that could take its
/// binary.
inline bool is_simulated(const Design& design, const DeviceInfo& device) {
  return design.is_hls() && !device.is_xrt();
}

/// Returns the device that a design's builds and records name: the given one, or the simulation.
DeviceInfo device_running(const Design& design, const DeviceInfo& device);

struct SimulationBuild {
  std::string library;  ///< The bytes of a shared library, or nothing if the build failed.
  std::string log;
};

/// Throws Unsupported if there is no compiler, or if a header of AMD's is missing.
SimulationBuild build_simulation(const Design& design);

/// A pointer or a value, as the simulation's code reads it.
struct SimulatedArgument {
  const void* address;
  std::size_t bytes;
  char kind;  ///< p for a pointer, f for a real and i for any other value.
};

class Simulation {
 public:
  explicit Simulation(std::string_view library);

  /// Refuses arguments that the function does not take.
  void call(const std::string& kernel, std::span<const SimulatedArgument> arguments) const;

 private:
  std::shared_ptr<void> handle_;
};

}  // namespace clsweep
