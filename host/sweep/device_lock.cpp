// SPDX-License-Identifier: BSD-3-Clause
#include "sweep/device_lock.hpp"

#include <cstdlib>

#include "support/hash.hpp"

namespace clsweep {
namespace {

/// The locks avoid $TMPDIR, which differs between users and jobs.
fs::path lock_file(std::string_view name) {
  const char* folder = std::getenv("CLSWEEP_LOCK_DIR");
  const fs::path chosen = folder != nullptr && *folder != 0 ? folder : "/tmp";
  fs::create_directories(chosen);
  return chosen / fmt::format("clsweep-{}.lock", name);
}

}  // namespace

FileLock lock_for_cpu_work() {
  return {lock_file("cpu"), LockMode::shared, "another sweep, which is timing the CPU"};
}

FileLock lock_for_timing(const DeviceInfo& device) {
  const std::string place =
      device.address.empty() ? fmt::format("{} {}", device.name, device.ordinal) : device.address;
  const std::string name = device.type == "cpu" ? "cpu" : hash_of(place);
  return {lock_file(name), LockMode::exclusive, "another sweep, which is using " + device.name};
}

}  // namespace clsweep
