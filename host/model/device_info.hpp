// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/fields.hpp"

namespace clsweep {

inline constexpr const char* pocl_platform = "Portable Computing Language";

/// A device's properties, in a form that needs no OpenCL call.
struct DeviceInfo {
  int index = 0;              ///< The position among all platforms' devices.
  int ordinal = 0;            ///< The position within the platform.
  std::string type;           ///< cpu, gpu or accelerator.
  std::string name;           ///< The model's name, by which records are ranked.
  std::string reported_name;  ///< The name that the driver reports.
  std::string address;        ///< A PCI address or UUID, the same in every job. It may be empty.
  std::string driver;
  std::string platform;
  std::string platform_version;
  std::string environment;  ///< The variables that change how the driver compiles or schedules.
  std::vector<std::string> extensions;
  bool has_f64 = false;
  bool has_images = false;
  bool emulated = false;  ///< Whether the device's times say nothing about real hardware.
  std::uint64_t compute_units = 0;
  std::uint64_t max_group_size = 0;
  std::uint64_t local_bytes = 0;
  std::uint64_t cache_bytes = 0;
  std::uint64_t max_buffer_bytes = 0;
  std::uint64_t memory_bytes = 0;
  std::uint64_t vector_bytes = 0;  ///< The size of the widest vector that the compiler uses.
  int compute_capability = 0;      ///< 90 for NVIDIA's 9.0, and 0 for other vendors.
  std::uint32_t vendor_id = 0;     ///< The PCI vendor ID.
  bool is_rocm = false;            ///< Whether AMD's own runtime and LLVM serve this GPU.
  /// Whether the device has the standard shuffles and ballots, on sub-groups of whole warps.
  bool has_warp_sub_groups = false;
  std::uint64_t least_sub_group = 0;  ///< The smallest size, if a kernel can choose one.
  CLSWEEP_FIELDS(index, ordinal, type, name, driver, platform, platform_version, environment,
                 has_f64, emulated, compute_units, max_group_size, local_bytes, cache_bytes,
                 max_buffer_bytes, memory_bytes, vector_bytes, compute_capability, vendor_id,
                 is_rocm, has_warp_sub_groups, least_sub_group, reported_name, address, extensions,
                 has_images)

  /// A hash that changes whenever this device's binaries and measurements become stale.
  std::string fingerprint() const;

  bool has_extension(std::string_view wanted) const {
    return std::ranges::count(extensions, wanted) > 0;
  }

  bool is_xrt() const { return platform == "Xilinx"; }
  bool is_pocl() const { return platform == pocl_platform; }
  bool is_simulator() const { return platform == "Oclgrind"; }
  bool is_nvidia() const { return compute_capability > 0; }
  bool is_amd() const { return vendor_id == 0x1002; }
  bool is_intel() const { return vendor_id == 0x8086; }
  bool has_ptx_warps() const { return compute_capability >= 30; }
  bool has_matrix_units() const { return compute_capability >= 80; }

  /// Whether the device is a real GPU, with a queue and a memory system of its own.
  bool is_gpu() const { return type == "gpu" && !emulated; }

  /// Decides which GPU designs suit the device: `warpless` if it exchanges values between lanes
  /// only through local memory, and else `nvidia`, `amd`, `intel` or `other`. A device that is no
  /// GPU can verify all designs, and so counts as `nvidia`.
  std::string gpu_kind() const;

  /// The target whose designs suit the device.
  std::string target() const;

  /// Whether the device is an FPGA board, or a vendor's emulator of a board.
  bool is_fpga() const { return target().ends_with("fpga"); }

  /// Of the FPGA platforms, only Intel's fast emulator builds from source.
  bool has_compiler() const { return !is_fpga() || platform.find("Emulation") != platform.npos; }
};

/// Finds a device by index, by type, or by part of its own or its platform's name, in any letter
/// case. Without a `choice`, it takes the first device that suits `target`, preferring hardware to
/// emulators, or else the first device of all.
DeviceInfo choose_device(const std::vector<DeviceInfo>& devices, const std::string& choice,
                         std::string_view target);

}  // namespace clsweep
