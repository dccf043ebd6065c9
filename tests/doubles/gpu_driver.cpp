// SPDX-License-Identifier: BSD-3-Clause
// Preloaded, it makes PoCL's device answer as a GPU of the vendor in CLSWEEP_DOUBLE_GPU. NVIDIA's
// answers are those of driver 580, and AMD's follow ROCm's opencl/amdocl/cl_device.cpp. It notes
// each launch and each upload in CLSWEEP_DRIVER_LOG. CLSWEEP_DOUBLE_BUS says which of a machine's
// cards it is.
#include <array>
#include <string>

#include "preloaded.hpp"
// It needs the version that the header above sets.
#include <CL/cl_ext.h>

namespace {

/// What the registers of this made-up kernel allow.
constexpr size_t launchable_group = 512;

bool is_amd() {
  const char* vendor = std::getenv("CLSWEEP_DOUBLE_GPU");
  return vendor != nullptr && std::string_view(vendor) == "amd";
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void* value,
                       size_t* size) {
  const Query query{room, value, size};
  const auto bus = static_cast<cl_uchar>(number_in("CLSWEEP_DOUBLE_BUS", 3));
  switch (name) {
    case CL_DEVICE_TYPE:
      return query.answer(cl_device_type{CL_DEVICE_TYPE_GPU});
    case CL_DEVICE_NAME:
      return is_amd() ? query.answer("gfx1100") : query.answer("Tesla T4");
    case CL_DEVICE_BOARD_NAME_AMD:
      // ROCm leaves it empty for a card that is not in its list.
      return query.answer_text(number_in("CLSWEEP_DOUBLE_UNLISTED", 0) != 0 ? ""
                                                                            : "Radeon RX 7900 XT");
    case CL_DEVICE_UUID_KHR:
      return is_amd() ? CL_INVALID_VALUE : query.answer(std::array<cl_uchar, 16>{0xF3, bus});
    case CL_DEVICE_TOPOLOGY_AMD: {
      std::array<cl_uchar, 24> topology{CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD};
      topology[21] = bus;
      return is_amd() ? query.answer(topology) : CL_INVALID_VALUE;
    }
    case CL_DEVICE_EXTENSIONS:
      return is_amd() ? query.answer("cl_khr_fp64 cl_amd_device_attribute_query ")
                      : query.answer(
                            "cl_khr_fp64 cl_nv_compiler_options cl_nv_device_attribute_query "
                            "cl_khr_device_uuid");
    case CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV:
      return query.answer(cl_uint{7});
    case CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV:
      return query.answer(cl_uint{5});
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
      return query.answer(size_t{is_amd() ? 256U : 1024U});
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
      return query.answer(std::array<size_t, 3>{1024, 1024, is_amd() ? 1024U : 64U});
    default:
      return REAL(clGetDeviceInfo)(device, name, room, value, size);
  }
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info name, size_t room, void* value,
                                size_t* size) {
  if (name == CL_KERNEL_WORK_GROUP_SIZE && !is_amd()) {
    return Query{room, value, size}.answer(size_t{256});
  }
  return REAL(clGetKernelWorkGroupInfo)(kernel, device, name, room, value, size);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint axes,
                              const size_t* offset, const size_t* items, const size_t* group,
                              cl_uint waits, const cl_event* awaited, cl_event* event) {
  if (!is_amd() && group[0] > launchable_group) {
    return CL_OUT_OF_RESOURCES;
  }
  std::array<char, 64> name{};
  clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr);
  note(std::string("launch ") + name.data());
  return REAL(clEnqueueNDRangeKernel)(queue, kernel, axes, offset, items, group, waits, awaited,
                                      event);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t bytes, const void* source, cl_uint waits,
                            const cl_event* awaited, cl_event* event) {
  note("upload " + std::to_string(bytes));
  return REAL(clEnqueueWriteBuffer)(queue, buffer, blocking, offset, bytes, source, waits, awaited,
                                    event);
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
