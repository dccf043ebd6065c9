// SPDX-License-Identifier: BSD-3-Clause
// Preloaded, it makes PoCL's device answer as a GPU. It notes each launch, flush, allocation and
// upload in CLSWEEP_DRIVER_LOG.
//   CLSWEEP_DOUBLE_GPU         nvidia answers as driver 580, and amd as ROCm's cl_device.cpp. intel
//                              has sub-groups of 8 to 32, wide of 64, and narrow of 16.
//   CLSWEEP_DOUBLE_BUS         which of a machine's cards it is
//   CLSWEEP_DOUBLE_CAPABILITY  NVIDIA's compute capability, times ten
//   CLSWEEP_DOUBLE_MEMORY      the largest buffer, in bytes
//   CLSWEEP_DOUBLE_PAUSE_US    how long the device stays idle after each launch
#include <unistd.h>

#include <array>
#include <map>
#include <string>

#include "exclusive_mode.hpp"
#include "preloaded.hpp"
// It needs the version that the header above sets.
#include <CL/cl_ext.h>

namespace {

/// What the registers of this made-up kernel allow.
constexpr size_t launchable_group = 512;
constexpr cl_device_info most_sub_groups = 0x105C;

struct Card {
  std::string name;
  cl_uint vendor_id;
  std::string extensions;
  cl_uint sub_groups = 0;  ///< In a work-group of 1024.
};

const Card& card() {
  static const std::string standard = "cl_khr_subgroup_shuffle cl_khr_subgroup_ballot";
  static const std::map<std::string, Card> cards{
      {"nvidia",
       {"Tesla T4", 0x10DE,
        "cl_nv_compiler_options cl_nv_device_attribute_query cl_khr_device_uuid"}},
      {"amd", {"gfx1100", 0x1002, "cl_amd_device_attribute_query"}},
      {"intel", {"Arc A770", 0x8086, standard + " cl_intel_required_subgroup_size", 128}},
      {"pvc", {"Max 1100", 0x8086, standard + " cl_intel_required_subgroup_size", 64}},
      {"wide", {"Wide", 1, standard, 16}},
      {"narrow", {"Narrow", 1, standard, 64}}};
  return cards.at(std::getenv("CLSWEEP_DOUBLE_GPU"));
}

bool is_amd() {
  return card().vendor_id == 0x1002;
}

void pause_device(void* /*arguments*/) {
  ::usleep(number_in("CLSWEEP_DOUBLE_PAUSE_US", 0));
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t room, void* value,
                         size_t* size) {
  // The host takes no sub-groups from PoCL.
  return name == CL_PLATFORM_NAME && card().sub_groups > 0
             ? Query{room, value, size}.answer("A GPU's platform")
             : REAL(clGetPlatformInfo)(platform, name, room, value, size);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void* value,
                       size_t* size) {
  const Query query{room, value, size};
  const auto bus = static_cast<cl_uchar>(number_in("CLSWEEP_DOUBLE_BUS", 3));
  const auto capability = static_cast<cl_uint>(number_in("CLSWEEP_DOUBLE_CAPABILITY", 75));
  switch (name) {
    case CL_DEVICE_TYPE:
      return query.answer(cl_device_type{CL_DEVICE_TYPE_GPU});
    case CL_DEVICE_NAME:
      return query.answer_text(card().name);
    case CL_DEVICE_VENDOR_ID:
      return query.answer(card().vendor_id);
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
      return query.answer_text("cl_khr_fp64 " + card().extensions);
    case most_sub_groups:
      return query.answer(card().sub_groups);
    case CL_DEVICE_SUB_GROUP_SIZES_INTEL:
      return card().sub_groups == 64 ? query.answer(std::array<size_t, 2>{16, 32})
                                     : query.answer(std::array<size_t, 3>{8, 16, 32});
    case CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV:
      return query.answer(capability / 10);
    case CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV:
      return query.answer(capability % 10);
    case CL_DEVICE_LOCAL_MEM_SIZE:
      return query.answer(cl_ulong{is_amd() ? 64U : 48U} << 10);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
      return query.answer(cl_ulong{number_in("CLSWEEP_DOUBLE_MEMORY", 1 << 30)});
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
      return query.answer(size_t{is_amd() ? 256U : 1024U});
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
      return query.answer(std::array<size_t, 3>{1024, 1024, is_amd() ? 1024U : 64U});
    default:
      return REAL(clGetDeviceInfo)(device, name, room, value, size);
  }
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count,
                           const cl_device_id* devices,
                           void (*notify)(const char*, const void*, size_t, void*), void* data,
                           cl_int* error) {
  if (!admits_a_context()) {
    *error = CL_INVALID_DEVICE;
    return nullptr;
  }
  return REAL(clCreateContext)(properties, count, devices, notify, data, error);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* memory,
                      cl_int* error) {
  note("buffer " + std::to_string(bytes));
  return REAL(clCreateBuffer)(context, flags, bytes, memory, error);
}

cl_int clFlush(cl_command_queue queue) {
  note("flush queue");
  return REAL(clFlush)(queue);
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
  const cl_int status = REAL(clEnqueueNDRangeKernel)(queue, kernel, axes, offset, items, group,
                                                     waits, awaited, event);
  if (char unused = 0; number_in("CLSWEEP_DOUBLE_PAUSE_US", 0) > 0) {
    clEnqueueNativeKernel(queue, pause_device, &unused, 1, 0, nullptr, nullptr, 0, nullptr,
                          nullptr);
  }
  return status;
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t bytes, const void* source, cl_uint waits,
                            const cl_event* awaited, cl_event* event) {
  note("upload " + std::to_string(bytes));
  return REAL(clEnqueueWriteBuffer)(queue, buffer, blocking, offset, bytes, source, waits, awaited,
                                    event);
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
