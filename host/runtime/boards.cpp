// SPDX-License-Identifier: BSD-3-Clause
#include "runtime/boards.hpp"

#include <cstdlib>
#include <fstream>

#include "model/synthesis.hpp"
#include "support/error.hpp"

namespace clsweep {
namespace {

/// Returns "NAME=VALUE" for the first of the variables that is set, or else an empty text.
std::string first_setting_of(std::initializer_list<const char*> variables) {
  for (const char* name : variables) {
    if (const char* value = std::getenv(name)) {
      return fmt::format("{}={}", name, value);
    }
  }
  return "";
}

/// Reads XRT's release from its library's file name, since every release reports itself as 1.0.
std::string xrt_release() {
  constexpr std::string_view library = "/libxilinxopencl.so.";
  std::ifstream mappings("/proc/self/maps");
  for (std::string line; std::getline(mappings, line);) {
    if (const std::size_t at = line.find(library); at != std::string::npos) {
      const std::string release = line.substr(at + library.size());
      return release.substr(0, release.find(' '));
    }
  }
  return "";
}

void correct_for_xrt(DeviceInfo& info) {
  constexpr std::uint64_t unlimited = std::uint64_t{1} << 62;
  info.environment = first_setting_of({"XCL_EMULATION_MODE"});
  info.emulated = !info.environment.empty();
  info.memory_bytes = info.memory_bytes > 0 ? info.memory_bytes : unlimited;
  info.max_buffer_bytes = info.memory_bytes;
  if (const std::string release = xrt_release(); !release.empty()) {
    info.driver = "XRT " + release;
  }
}

/// Finds the variable that made Intel's runtime simulate the device, as its acl_globals.cpp does.
std::string intel_simulation_setting(bool is_last) {
  std::string offline =
      first_setting_of({"CL_CONTEXT_OFFLINE_DEVICE_INTELFPGA", "CL_CONTEXT_OFFLINE_DEVICE_ALTERA"});
  if (offline.empty()) {
    return first_setting_of({"CL_CONTEXT_MPSIM_DEVICE_INTELFPGA", "INTELFPGA_SIM_DEVICE_SPEC_DIR"});
  }
  // With a + before its name, the offline device follows the real ones.
  const std::string board = offline.substr(offline.find('=') + 1);
  const bool is_offline = board.starts_with('+') ? is_last && board != "+" : !board.empty();
  return is_offline ? offline : "";
}

void correct_for_intel(DeviceInfo& info, bool is_last) {
  // Only old runtimes read the emulator's variables, so a variable that is set proves nothing.
  if (info.name.starts_with("EmulatorDevice")) {
    info.environment = first_setting_of(
        {"CL_CONTEXT_EMULATOR_DEVICE_INTELFPGA", "CL_CONTEXT_EMULATOR_DEVICE_ALTERA"});
    info.emulated = true;
    return;
  }
  info.environment = intel_simulation_setting(is_last);
  info.emulated = !info.environment.empty();
  // In "pac_a10 : Intel PAC Platform (pac_ee00001)", the last word identifies the card.
  const std::size_t last_word = info.name.rfind(' ') + 1;
  if (const std::string card = info.name.substr(last_word);
      last_word > 0 && card.starts_with('(') && card.ends_with(')') &&
      card.find_first_of("0123456789") != std::string::npos) {
    info.address = card;
    info.name.erase(last_word - 1);
  }
}

}  // namespace

void correct_for_board(DeviceInfo& info, bool is_last) {
  info.has_f64 = true;
  info.compute_units = 1;
  if (info.is_xrt()) {
    correct_for_xrt(info);
  } else {
    correct_for_intel(info, is_last);
  }
}

void point_to_emulated_board(std::span<const Design> designs) {
  if (std::getenv("XCL_EMULATION_MODE") == nullptr) {
    return;
  }
  for (const Design& design : designs) {
    if (const char* chosen = std::getenv("EMCONFIG_PATH"); chosen != nullptr && *chosen != 0) {
      return;
    }
    try {
      const fs::path folder = fs::absolute(Synthesis(design).binary("emulate")).parent_path();
      if (fs::exists(folder / "emconfig.json")) {
        ::setenv("EMCONFIG_PATH", folder.c_str(), 1);
      }
    } catch (const Refusal&) {
      continue;  // The fault is reported when the design's binary is loaded.
    }
  }
}

}  // namespace clsweep
