// SPDX-License-Identifier: BSD-3-Clause
#include "runtime/devices.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <span>
#include <sstream>

#include "runtime/boards.hpp"

namespace clsweep {
namespace {

constexpr std::array pocl_settings{"POCL_AFFINITY", "POCL_WORK_GROUP_SPECIALIZATION",
                                   "POCL_WORK_GROUP_METHOD", "POCL_EXTRA_BUILD_FLAGS"};
constexpr cl_device_info xrt_pci_address = 0x1120;  // CL_DEVICE_PCIE_BDF in XRT's own header.
constexpr cl_device_info most_sub_groups = 0x105C;  // CL_DEVICE_MAX_NUM_SUB_GROUPS of OpenCL 2.1.

/// PoCL has called this kind of device `basic` up to version 3, and `cpu-minimal` since.
bool runs_on_calling_thread(const cl::Device& device) {
  const std::string name = device.getInfo<CL_DEVICE_NAME>();
  return name.starts_with("basic-") || name.starts_with("cpu-minimal-");
}

std::string environment_of(std::span<const char* const> variables) {
  std::string settings;
  for (const char* name : variables) {
    if (const char* value = std::getenv(name)) {
      settings += fmt::format("{}={} ", name, value);
    }
  }
  return unpadded(settings);
}

const char* type_name(cl_device_type type) {
  if ((type & CL_DEVICE_TYPE_GPU) != 0) {
    return "gpu";
  }
  return (type & CL_DEVICE_TYPE_CPU) != 0 ? "cpu" : "accelerator";
}

std::vector<std::string> extensions_of(const cl::Device& device) {
  std::istringstream names(unpadded(device.getInfo<CL_DEVICE_EXTENSIONS>()));
  return {std::istream_iterator<std::string>(names), {}};
}

template <typename T>
T vendor_info(const cl::Device& device, cl_device_info name) {
  T value{};
  device.getInfo(name, &value);
  return value;
}

void add_sub_group_facts(DeviceInfo& info, const cl::Device& device) {
  constexpr std::size_t warp = 32;
  // PoCL imitates sub-groups with barriers, which goes wrong when they loop unequally often.
  if (info.is_pocl() || !device.getInfo<CL_DEVICE_VERSION>().starts_with("OpenCL 3") ||
      !info.has_extension("cl_khr_subgroup_shuffle") ||
      !info.has_extension("cl_khr_subgroup_ballot")) {
    return;
  }
  if (info.has_extension("cl_intel_required_subgroup_size")) {
    const auto sizes =
        vendor_info<std::vector<std::size_t>>(device, CL_DEVICE_SUB_GROUP_SIZES_INTEL);
    info.has_warp_sub_groups = std::ranges::count(sizes, warp) > 0;
    info.least_sub_group = sizes.empty() ? 0 : std::ranges::min(sizes);
    return;
  }
  // A kernel cannot choose the size here, so even the smallest sub-group must hold whole warps.
  const auto count = vendor_info<cl_uint>(device, most_sub_groups);
  info.has_warp_sub_groups = count > 0 && info.max_group_size % (count * warp) == 0;
}

void add_vendor_facts(DeviceInfo& info, const cl::Device& device) {
  // PoCL's CUDA driver answers NVIDIA's queries too, but has neither its compiler nor its options.
  if (info.has_extension("cl_nv_compiler_options") &&
      info.has_extension("cl_nv_device_attribute_query")) {
    info.compute_capability =
        static_cast<int>(10 * vendor_info<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
                         vendor_info<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
  }
  add_sub_group_facts(info, device);
  // ROCm names a GPU by its instruction set, which different cards share. As the largest
  // work-group it gives the one that it prefers, and the true limit as that of each dimension.
  if (info.type == "gpu" && info.has_extension("cl_amd_device_attribute_query")) {
    info.is_rocm = info.name.starts_with("gfx");
    const std::string board = unpadded(vendor_info<std::string>(device, CL_DEVICE_BOARD_NAME_AMD));
    info.name = board.empty() ? info.name : fmt::format("{} ({})", board, info.name);
    info.max_group_size = device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>().at(0);
  }
}

/// Finds a PCI address or UUID. An ordinal will not do: a scheduler shows each job's device first.
std::string address_of(const DeviceInfo& info, const cl::Device& device) {
  const auto answers = [&](cl_device_info name, auto& value) {
    return ::clGetDeviceInfo(device(), name, sizeof value, &value, nullptr) == CL_SUCCESS;
  };
  // The parts into which NVIDIA cuts a GPU have one PCI address.
  if (std::array<cl_uchar, CL_UUID_SIZE_KHR> uuid{}; info.is_nvidia() &&
                                                     info.has_extension("cl_khr_device_uuid") &&
                                                     answers(CL_DEVICE_UUID_KHR, uuid)) {
    return fmt::format("{:02x}", fmt::join(uuid, ""));
  }
  const auto pci_address = [](cl_uint domain, cl_uint bus, cl_uint slot, cl_uint function) {
    return fmt::format("{:04x}:{:02x}:{:02x}.{}", domain, bus, slot, function);
  };
  if (cl_device_pci_bus_info_khr pci{};
      info.has_extension("cl_khr_pci_bus_info") && answers(CL_DEVICE_PCI_BUS_INFO_KHR, pci)) {
    return pci_address(pci.pci_domain, pci.pci_bus, pci.pci_device, pci.pci_function);
  }
  // AMD's topology ends in a byte each for the bus, the slot and the function. It has no domain.
  if (std::array<cl_uchar, 24> topology{}; info.is_gpu() &&
                                           info.has_extension("cl_amd_device_attribute_query") &&
                                           answers(CL_DEVICE_TOPOLOGY_AMD, topology)) {
    return pci_address(0, topology[21], topology[22], topology[23]);
  }
  std::array<char, 64> text{};
  return info.is_xrt() && answers(xrt_pci_address, text) ? text.data() : "";
}

/// Finds the compiler's vector width. Drivers report the processor's, even if a variable lowers it.
std::uint64_t vector_bytes_of(const DeviceInfo& info, const cl::Device& device) {
  const std::uint64_t native =
      sizeof(cl_float) * device.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>();
  if (info.type != "cpu") {
    return native;
  }
  const char* setting = std::getenv(info.is_pocl() ? "POCL_KERNELLIB_NAME" : intel_instruction_set);
  const std::string_view held_to = setting != nullptr ? setting : "";
  if (held_to.starts_with("ss") || held_to == "corei7") {
    return 16;
  }
  const bool is_avx = held_to.find("avx") != std::string_view::npos && held_to != "avx512";
  return std::clamp<std::uint64_t>(native, 16, is_avx ? 32 : 64);
}

std::vector<cl::Device> devices_of(const cl::Platform& platform) {
  std::vector<cl::Device> devices;
  try {
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
  } catch (const cl::Error&) {
    return {};  // A driver whose hardware is absent must not hide the others.
  }
  return devices;
}

DeviceInfo info_of(const cl::Platform& platform, const cl::Device& device) {
  DeviceInfo info;
  info.type = type_name(device.getInfo<CL_DEVICE_TYPE>());
  info.reported_name = unpadded(device.getInfo<CL_DEVICE_NAME>());
  info.name = info.reported_name;
  info.driver = unpadded(device.getInfo<CL_DRIVER_VERSION>());
  info.platform = unpadded(platform.getInfo<CL_PLATFORM_NAME>());
  info.platform_version = unpadded(platform.getInfo<CL_PLATFORM_VERSION>());
  if (info.is_pocl()) {
    info.environment = environment_of(pocl_settings);
  } else if (info.type == "cpu" && info.platform.starts_with("Intel")) {
    info.environment = environment_of(std::array{intel_instruction_set});
  }
  info.vendor_id = device.getInfo<CL_DEVICE_VENDOR_ID>();
  info.extensions = extensions_of(device);
  info.has_images = device.getInfo<CL_DEVICE_IMAGE_SUPPORT>() == CL_TRUE;
  info.has_f64 = info.has_extension("cl_khr_fp64");
  info.compute_units = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();
  info.max_group_size = device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>();
  info.local_bytes = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>();
  info.cache_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_CACHE_SIZE>();
  info.max_buffer_bytes = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
  info.memory_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>();
  info.vector_bytes = vector_bytes_of(info, device);
  info.emulated = info.is_simulator() || info.is_fpga();
  if (!info.has_compiler()) {
    const std::vector<cl::Device> boards = devices_of(platform);
    correct_for_board(info, !boards.empty() && boards.back() == device);
  } else if (!info.emulated) {
    add_vendor_facts(info, device);
  }
  if (!info.emulated && info.address.empty()) {
    info.address = address_of(info, device);
  }
  return info;
}

/// Lists the devices, or only those with `only_ordinal`. Intel's runtime opens a board to query it,
/// and fails if another process holds the board. A device that fails keeps its place in the
/// numbering.
std::vector<std::pair<DeviceInfo, cl::Device>> find_devices(std::optional<int> only_ordinal = {}) {
  std::vector<cl::Platform> platforms;
  try {
    cl::Platform::get(&platforms);
  } catch (const cl::Error&) {
    return {};  // The loader reports having no driver as an error.
  }
  std::vector<std::pair<DeviceInfo, cl::Device>> found;
  int first_index = 0;
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> devices = devices_of(platform);
    if (has_asked_for_calling_thread() && devices.size() > 1 &&
        platform.getInfo<CL_PLATFORM_NAME>() == pocl_platform) {
      std::erase_if(devices, runs_on_calling_thread);
    }
    for (int ordinal = 0; ordinal < std::ssize(devices); ++ordinal) {
      if (only_ordinal.value_or(ordinal) != ordinal) {
        continue;
      }
      try {
        DeviceInfo info = info_of(platform, devices[ordinal]);
        info.index = first_index + ordinal;
        info.ordinal = ordinal;
        found.emplace_back(info, devices[ordinal]);
      } catch (const cl::Error&) {
        continue;
      }
    }
    first_index += static_cast<int>(devices.size());
  }
  return found;
}

}  // namespace

std::string unpadded(std::string text) {
  constexpr std::string_view padding(" \t\n\0", 4);
  text.erase(text.find_last_not_of(padding) + 1);
  return text.erase(0, text.find_first_not_of(padding));
}

std::vector<DeviceInfo> list_devices() {
  std::vector<DeviceInfo> devices;
  for (const auto& [info, device] : find_devices()) {
    devices.push_back(info);
  }
  return devices;
}

cl::Device device_matching(const DeviceInfo& wanted) {
  for (const auto& [info, device] : find_devices(wanted.ordinal)) {
    if (info.fingerprint() == wanted.fingerprint()) {
      return device;
    }
  }
  throw std::system_error(ENODEV, std::generic_category(), wanted.name + " has gone");
}

DeviceInfo info_of(const cl::Device& device) {
  return info_of(cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>()), device);
}

std::optional<cl::Device> calling_thread_beside(const cl::Device& device) {
  const std::vector<cl::Device> devices =
      devices_of(cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>()));
  const auto found = std::ranges::find_if(devices, runs_on_calling_thread);
  return found == devices.end() || runs_on_calling_thread(device) ? std::nullopt
                                                                  : std::optional(*found);
}

}  // namespace clsweep
