// SPDX-License-Identifier: BSD-3-Clause
#include "model/device_info.hpp"

#include <algorithm>
#include <array>

#include "support/hash.hpp"
#include "support/text.hpp"

namespace clsweep {
namespace {

bool matches(const DeviceInfo& device, const std::string& choice) {
  // A longer number is part of a name, as in 7900 or 4090.
  if (choice.size() <= 2 && choice.find_first_not_of("0123456789") == std::string::npos) {
    return choice == std::to_string(device.index);
  }
  if (choice == "cpu" || choice == "gpu" || choice == "accelerator") {
    return choice == device.type;
  }
  return std::ranges::any_of(std::array{device.name, device.reported_name}, [&](const auto& name) {
    return lower_case(name + ' ' + device.platform).find(choice) != std::string::npos;
  });
}

}  // namespace

std::string DeviceInfo::fingerprint() const {
  return hash_of(to_text(Json::array(
      {platform, platform_version, ordinal, name, driver, compute_units, environment})));
}

std::string DeviceInfo::gpu_kind() const {
  if (!is_gpu() || has_ptx_warps()) {
    return "nvidia";
  }
  if (!is_rocm && !has_warp_sub_groups) {
    return "warpless";
  }
  return is_amd() ? "amd" : is_intel() ? "intel" : "other";
}

std::string DeviceInfo::target() const {
  if (is_xrt()) {
    return "amd-fpga";
  }
  if (platform.starts_with("Intel(R) FPGA") || platform.starts_with("Altera")) {
    return "intel-fpga";
  }
  return type == "cpu" ? "cpu" : "gpu";
}

DeviceInfo choose_device(const std::vector<DeviceInfo>& devices, const std::string& choice,
                         std::string_view target) {
  if (devices.empty()) {
    refuse("found no OpenCL device; install your vendor's driver, or pocl-opencl-icd for the CPU");
  }
  if (choice.empty()) {
    return std::ranges::min(devices, {}, [&](const DeviceInfo& device) {
      const bool suits = device.target() == target && (device.is_fpga() || device.type == target);
      return suits ? static_cast<int>(device.emulated) : 2 + static_cast<int>(device.is_fpga());
    });
  }
  const auto found = std::ranges::find_if(
      devices, [&](const DeviceInfo& device) { return matches(device, lower_case(choice)); });
  if (found != devices.end()) {
    return *found;
  }
  std::string known;
  for (const DeviceInfo& device : devices) {
    known += fmt::format("{} {}: {} ({}, {})", known.empty() ? "" : ";", device.index, device.name,
                         device.type, device.platform);
  }
  refuse("--device: found '{}', expected the index, type or name of one of{}", choice, known);
}

}  // namespace clsweep
