// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/json.hpp"

namespace clsweep {

/// What a device says of itself, in a form that needs no OpenCL call.
struct DeviceInfo {
  int index = 0;              ///< Among all platforms' devices.
  int ordinal = 0;            ///< Within its platform.
  std::string type;           ///< cpu, gpu or accelerator.
  std::string name;           ///< Of its model, which is what records are ranked by.
  std::string reported_name;  ///< As its driver has it.
  std::string address;        ///< Tells it from the machine's others in any job. It may be empty.
  std::string driver;
  std::string platform;
  std::string platform_version;
  std::string environment;  ///< The variables that change how the driver compiles or schedules.
  bool has_f64 = false;
  bool emulated = false;  ///< Whether its times say nothing of any hardware.
  std::uint64_t compute_units = 0;
  std::uint64_t max_group_size = 0;
  std::uint64_t local_bytes = 0;
  std::uint64_t cache_bytes = 0;
  std::uint64_t max_buffer_bytes = 0;
  std::uint64_t memory_bytes = 0;
  std::uint64_t vector_bytes = 0;  ///< Of the widest vector that its compiler uses.
  int compute_capability = 0;      ///< 90 for NVIDIA's 9.0, and 0 for other vendors.
  std::uint32_t vendor_id = 0;     ///< As on the PCI bus.
  bool is_rocm = false;            ///< Whether AMD's own runtime and LLVM serve this GPU.
  /// Whether it has the standard shuffles and ballots, on sub-groups that are made of whole warps.
  bool has_warp_sub_groups = false;
  std::uint64_t least_sub_group = 0;  ///< Known only where a kernel can choose the size.

  /// Changes whenever a binary or a measurement of this device no longer holds.
  std::string fingerprint() const;

  /// Under its driver's name for it, as earlier releases recorded it.
  DeviceInfo as_reported() const;

  bool is_xrt() const { return platform == "Xilinx"; }
  bool is_pocl() const { return platform == "Portable Computing Language"; }
  bool is_simulator() const { return platform == "Oclgrind"; }
  bool is_nvidia() const { return compute_capability > 0; }
  bool is_amd() const { return vendor_id == 0x1002; }
  bool is_intel() const { return vendor_id == 0x8086; }
  bool has_ptx_warps() const { return compute_capability >= 30; }
  bool has_matrix_units() const { return compute_capability >= 80; }

  /// Real hardware, with a queue and a memory system of its own.
  bool is_gpu() const { return type == "gpu" && !emulated; }

  /// Decides which GPU designs suit the device: `warpless` if it exchanges values between lanes
  /// only through local memory, and else `nvidia`, `amd`, `intel` or `other`. A device that is no
  /// GPU can verify all designs, and so counts as `nvidia`.
  std::string gpu_kind() const;

  /// The target whose designs suit it.
  std::string target() const;

  /// A board, or a vendor's emulator of one.
  bool is_fpga() const { return target().ends_with("fpga"); }

  /// Of the FPGA platforms, only Intel's fast emulator builds from source.
  bool has_compiler() const { return !is_fpga() || platform.find("Emulation") != platform.npos; }
};

void to_json(Json& json, const DeviceInfo& device);
void from_json(const Json& json, DeviceInfo& device);

/// By index, by type, or by part of its name or its platform's, in any letter case. Without a
/// `choice`, the first device that suits the `target`, hardware before emulators, or else the first
/// of all.
DeviceInfo choose_device(const std::vector<DeviceInfo>& devices, const std::string& choice,
                         std::string_view target);

}  // namespace clsweep
