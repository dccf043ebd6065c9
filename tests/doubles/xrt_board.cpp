// SPDX-License-Identifier: BSD-3-Clause
// Preloaded, it makes PoCL's device answer as XRT does for a board: no compiler, no extensions and
// absurd limits. It notes each programming and each unaligned transfer in CLSWEEP_DRIVER_LOG.
#include "preloaded.hpp"

namespace {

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
  switch (name) {
    case CL_DEVICE_NAME:
      return query.answer("stand-in board");
    case CL_DEVICE_TYPE:
      return query.answer(cl_device_type{CL_DEVICE_TYPE_ACCELERATOR});
    case CL_DEVICE_EXTENSIONS:
      return query.answer("");
    case CL_DEVICE_DOUBLE_FP_CONFIG:
    case CL_DEVICE_LOCAL_MEM_SIZE:
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
      return query.answer(cl_ulong{0});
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

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t bytes, const void* source, cl_uint waits,
                            const cl_event* awaited, cl_event* event) {
  check_alignment(source);
  return REAL(clEnqueueWriteBuffer)(queue, buffer, blocking, offset, bytes, source, waits, awaited,
                                    event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t bytes, void* target, cl_uint waits, const cl_event* awaited,
                           cl_event* event) {
  check_alignment(target);
  return REAL(clEnqueueReadBuffer)(queue, buffer, blocking, offset, bytes, target, waits, awaited,
                                   event);
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
