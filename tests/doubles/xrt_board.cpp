// SPDX-License-Identifier: BSD-3-Clause
// Preloaded, it makes PoCL's device answer as XRT does for a board, after XRT's xocl/api and
// xocl/core: no compiler, no extensions, absurd limits, and buffers in memory banks.
//
// - CLSWEEP_DRIVER_LOG gets each programming and each unaligned transfer.
// - CLSWEEP_COMMAND_LOG gets the host's commands for each launch, and its copies for each fill.
// - CLSWEEP_DOUBLE_BANKS is how many banks the binary uses. Argument N has bank N modulo that.
// - CLSWEEP_DOUBLE_BANK_BYTES is the size of each.
#include <pthread.h>

#include <array>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "preloaded.hpp"

namespace {

constexpr cl_device_info pcie_bdf = 0x1120;

class Banks {
 public:
  static size_t count() { return number_in("CLSWEEP_DOUBLE_BANKS", 1); }

  /// As memory::get_buffer_object() and kernel::validate_cus().
  cl_int place(cl_mem buffer, size_t bank) {
    const std::lock_guard lock(mutex_);
    const auto found = buffers_.find(buffer);
    if (found == buffers_.end()) {
      return CL_SUCCESS;  // It is a scalar of a handle's size.
    }
    Buffer& placed = found->second;
    if (placed.bank) {
      return placed.bank == bank ? CL_SUCCESS : CL_MEM_OBJECT_ALLOCATION_FAILURE;
    }
    size_t bytes = placed.bytes;
    for (const auto& [handle, other] : buffers_) {
      bytes += other.bank == bank ? other.bytes : 0;
    }
    if (bytes > number_in("CLSWEEP_DOUBLE_BANK_BYTES", 256 << 20)) {
      return CL_OUT_OF_RESOURCES;
    }
    placed.bank = bank;
    return CL_SUCCESS;
  }

  /// Otherwise XRT "cannot allocate buffer at unknown memory index".
  bool has_placed(cl_mem buffer) {
    const std::lock_guard lock(mutex_);
    return buffers_.at(buffer).bank.has_value();
  }

  void add(cl_mem buffer, size_t bytes) {
    const std::lock_guard lock(mutex_);
    buffers_[buffer] = {bytes, std::nullopt};
  }

  void remove(cl_mem buffer) {
    const std::lock_guard lock(mutex_);
    buffers_.erase(buffer);
  }

 private:
  struct Buffer {
    size_t bytes;
    std::optional<size_t> bank;
  };

  std::mutex mutex_;
  std::map<cl_mem, Buffer> buffers_;
};

Banks& banks() {
  static auto* const all = new Banks;  // Buffers may be released as the process exits.
  return *all;
}

void note_commands(const std::string& event, size_t count) {
  note(event + ' ' + std::to_string(count), "CLSWEEP_COMMAND_LOG");
}

/// An emulated board is the one in emconfig.json, which is read once.
std::string board_name() {
  const char* folder = std::getenv("EMCONFIG_PATH");
  std::string name;
  if (folder != nullptr && std::getenv("XCL_EMULATION_MODE") != nullptr) {
    std::ifstream config(std::filesystem::path(folder) / "emconfig.json");
    for (std::string word; std::getline(config, word, '"');) {
      if (word == "Name" && std::getline(config, word, '"') && std::getline(config, name, '"')) {
        break;
      }
    }
  }
  return name.empty() ? "stand-in board" : name;
}

bool is_on_the_stack(const void* address) {
  pthread_attr_t attributes;
  void* start = nullptr;
  size_t bytes = 0;
  ::pthread_getattr_np(::pthread_self(), &attributes);
  ::pthread_attr_getstack(&attributes, &start, &bytes);
  ::pthread_attr_destroy(&attributes);
  return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(start) <
         bytes;
}

void check_alignment(const void* address) {
  if (reinterpret_cast<std::uintptr_t>(address) % 4096 != 0) {
    note("unaligned");
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t room, void* value,
                         size_t* size) {
  const Query query{room, value, size};
  switch (name) {
    case CL_PLATFORM_NAME:
      return query.answer("Xilinx");
    case CL_PLATFORM_VERSION:
      return query.answer("OpenCL 1.0");
    default:
      return REAL(clGetPlatformInfo)(platform, name, room, value, size);
  }
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void* value,
                       size_t* size) {
  const Query query{room, value, size};
  static const std::string board = board_name();
  switch (name) {
    case CL_DEVICE_NAME:
      return query.answer_text(board);
    case CL_DRIVER_VERSION:
      return query.answer("1.0");
    case pcie_bdf:
      return query.answer_text("0000:" + std::to_string(number_in("CLSWEEP_DOUBLE_BUS", 17)) +
                               ":00.1");
    case CL_DEVICE_TYPE:
      return query.answer(cl_device_type{CL_DEVICE_TYPE_ACCELERATOR});
    case CL_DEVICE_EXTENSIONS:
      return query.answer("");
    case CL_DEVICE_DOUBLE_FP_CONFIG:
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE:
      return query.answer(cl_ulong{0});
    case CL_DEVICE_LOCAL_MEM_SIZE:
      return query.answer(cl_ulong{16} << 10);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
      return query.answer(cl_ulong{4} << 30);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
      return query.answer(size_t{UINT32_MAX});
    default:
      return REAL(clGetDeviceInfo)(device, name, room, value, size);
  }
}

cl_program clCreateProgramWithSource(cl_context /*context*/, cl_uint /*count*/,
                                     const char** /*texts*/, const size_t* /*lengths*/,
                                     cl_int* error) {
  note("source");
  *error = CL_INVALID_OPERATION;
  return nullptr;
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id* devices,
                                     const size_t* lengths, const unsigned char** binaries,
                                     cl_int* statuses, cl_int* error) {
  note("programmed");
  return REAL(clCreateProgramWithBinary)(context, count, devices, lengths, binaries, statuses,
                                         error);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* memory,
                      cl_int* error) {
  cl_mem buffer = REAL(clCreateBuffer)(context, flags, bytes, memory, error);
  if (buffer == nullptr) {
    return nullptr;
  }
  banks().add(buffer, bytes);
  REAL(clSetMemObjectDestructorCallback)
  (
      buffer, [](cl_mem gone, void* /*data*/) { banks().remove(gone); }, nullptr);
  if (const cl_int status = Banks::count() == 1 ? banks().place(buffer, 0) : CL_SUCCESS) {
    REAL(clReleaseMemObject)(buffer);
    *error = status;
    return nullptr;
  }
  return buffer;
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint position, cl_kernel_arg_info name, size_t room,
                          void* value, size_t* size) {
  return name == CL_KERNEL_ARG_TYPE_QUALIFIER
             ? CL_INVALID_VALUE
             : REAL(clGetKernelArgInfo)(kernel, position, name, room, value, size);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint position, size_t bytes, const void* value) {
  if (bytes == sizeof(cl_mem) && value != nullptr) {
    if (const cl_int status =
            banks().place(*static_cast<const cl_mem*>(value), position % Banks::count())) {
      return status;
    }
  }
  return REAL(clSetKernelArg)(kernel, position, bytes, value);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint axes,
                              const size_t* offset, const size_t* items, const size_t* group,
                              cl_uint waits, const cl_event* awaited, cl_event* event) {
  size_t groups = 1;  // execution_context::start() sends a command for each.
  for (cl_uint axis = 0; axis < axes; ++axis) {
    groups *= items[axis] / group[axis];
  }
  note_commands("launch", groups);
  return REAL(clEnqueueNDRangeKernel)(queue, kernel, axes, offset, items, group, waits, awaited,
                                      event);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern,
                           size_t pattern_bytes, size_t offset, size_t bytes, cl_uint waits,
                           const cl_event* awaited, cl_event* event) {
  if (!banks().has_placed(buffer)) {
    return CL_OUT_OF_HOST_MEMORY;
  }
  note_commands("fill", bytes / pattern_bytes);
  // XRT reads the pattern later, on another thread. By then the stack may hold anything.
  std::array<char, 128> stale{};
  stale.fill('Z');
  return REAL(clEnqueueFillBuffer)(queue, buffer, is_on_the_stack(pattern) ? stale.data() : pattern,
                                   pattern_bytes, offset, bytes, waits, awaited, event);
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                         cl_map_flags flags, size_t offset, size_t bytes, cl_uint waits,
                         const cl_event* awaited, cl_event* event, cl_int* error) {
  if (!banks().has_placed(buffer)) {
    *error = CL_OUT_OF_HOST_MEMORY;
    return nullptr;
  }
  return REAL(clEnqueueMapBuffer)(queue, buffer, blocking, flags, offset, bytes, waits, awaited,
                                  event, error);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t bytes, const void* source, cl_uint waits,
                            const cl_event* awaited, cl_event* event) {
  check_alignment(source);
  if (!banks().has_placed(buffer)) {
    return CL_OUT_OF_HOST_MEMORY;
  }
  return REAL(clEnqueueWriteBuffer)(queue, buffer, blocking, offset, bytes, source, waits, awaited,
                                    event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t bytes, void* target, cl_uint waits, const cl_event* awaited,
                           cl_event* event) {
  check_alignment(target);
  if (!banks().has_placed(buffer)) {
    return CL_OUT_OF_HOST_MEMORY;
  }
  return REAL(clEnqueueReadBuffer)(queue, buffer, blocking, offset, bytes, target, waits, awaited,
                                   event);
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
