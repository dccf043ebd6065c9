// SPDX-License-Identifier: BSD-3-Clause
// Preloaded, it makes each of PoCL's devices answer as a board does in Intel's FPGA runtime, after
// its acl_device.cpp and acl_globals.cpp. It notes each board that is opened in CLSWEEP_DRIVER_LOG.
//
// - CLSWEEP_DOUBLE_BUSY is the board that another process has.
// - CLSWEEP_DOUBLE_OLD_RUNTIME makes it one that still has an emulator of its own.
#include <algorithm>
#include <array>

#include "preloaded.hpp"

namespace {

size_t ordinal_of(cl_device_id device) {
  cl_platform_id platform = nullptr;
  REAL(clGetDeviceInfo)(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, nullptr);
  std::array<cl_device_id, 8> devices{};
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, devices.size(), devices.data(), nullptr);
  return std::ranges::find(devices, device) - devices.begin();
}

bool is_set(const char* variable) {
  return std::getenv(variable) != nullptr;
}

std::string name_of(size_t ordinal) {
  if (is_set("CLSWEEP_DOUBLE_OLD_RUNTIME") && is_set("CL_CONTEXT_EMULATOR_DEVICE_INTELFPGA")) {
    return "EmulatorDevice : Emulated Device";
  }
  return "pac_a10 : Intel PAC Platform (pac_ee0000" + std::to_string(ordinal) + ")";
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t room, void* value,
                         size_t* size) {
  return name == CL_PLATFORM_NAME
             ? Query{room, value, size}.answer("Intel(R) FPGA SDK for OpenCL(TM)")
             : REAL(clGetPlatformInfo)(platform, name, room, value, size);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void* value,
                       size_t* size) {
  const Query query{room, value, size};
  if (name == CL_DEVICE_NAME || name == CL_DEVICE_GLOBAL_MEM_SIZE ||
      name == CL_DEVICE_LOCAL_MEM_SIZE || name == CL_DEVICE_MAX_MEM_ALLOC_SIZE) {
    if (ordinal_of(device) == number_in("CLSWEEP_DOUBLE_BUSY", SIZE_MAX)) {
      return CL_DEVICE_NOT_AVAILABLE;
    }
  }
  switch (name) {
    case CL_DEVICE_NAME:
      if (value != nullptr) {
        note("opened " + std::to_string(ordinal_of(device)));
      }
      return query.answer_text(name_of(ordinal_of(device)));
    case CL_DEVICE_TYPE:
      return query.answer(cl_device_type{CL_DEVICE_TYPE_ACCELERATOR});
    default:
      return REAL(clGetDeviceInfo)(device, name, room, value, size);
  }
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
