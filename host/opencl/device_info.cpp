// SPDX-License-Identifier: BSD-3-Clause
#include "opencl/device_info.hpp"

#include <algorithm>

#include "support/hash.hpp"
#include "support/text.hpp"

namespace clsweep {
namespace {

bool matches(const DeviceInfo& device, const std::string& choice) {
  if (choice.find_first_not_of("0123456789") == std::string::npos) {
    return choice == std::to_string(device.index);
  }
  if (choice == "cpu" || choice == "gpu" || choice == "accelerator") {
    return choice == device.type;
  }
  return lower_case(device.name + ' ' + device.platform).find(choice) != std::string::npos;
}

}  // namespace

#define DEVICE_FIELDS                                                                   \
  index, ordinal, type, name, driver, platform, platform_version, environment, has_f64, \
      compute_units, max_group_size, local_bytes, cache_bytes, max_buffer_bytes, memory_bytes

// The library's one-line macro serves only its unordered JSON type, so its parts are used.
void to_json(Json& nlohmann_json_j, const DeviceInfo& nlohmann_json_t) {
  NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, DEVICE_FIELDS))
}

void from_json(const Json& nlohmann_json_j, DeviceInfo& nlohmann_json_t){
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_FROM, DEVICE_FIELDS))}

std::string DeviceInfo::fingerprint() const {
  return hash_of(to_text(Json::array(
      {platform, platform_version, ordinal, name, driver, compute_units, environment})));
}

DeviceInfo choose_device(const std::vector<DeviceInfo>& devices, const std::string& choice,
                         std::string_view preferred_type) {
  if (devices.empty()) {
    refuse("found no OpenCL device; install your vendor's driver, or pocl-opencl-icd for the CPU");
  }
  const std::string wanted = choice.empty() ? std::string(preferred_type) : lower_case(choice);
  const auto found = std::find_if(devices.begin(), devices.end(), [&](const DeviceInfo& device) {
    return matches(device, wanted);
  });
  if (found != devices.end()) {
    return *found;
  }
  if (choice.empty()) {
    return devices.front();
  }
  std::string known;
  for (const DeviceInfo& device : devices) {
    known += fmt::format("{} {}: {} ({}, {})", known.empty() ? "" : ";", device.index, device.name,
                         device.type, device.platform);
  }
  refuse("--device: found '{}', expected the index, type or name of one of{}", choice, known);
}

}  // namespace clsweep
