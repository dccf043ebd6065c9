// SPDX-License-Identifier: BSD-3-Clause
// Preloaded, it gives PoCL's device the name and the cache that Mesa's rusticl reports for a CPU.
// It notes the size of each buffer, and each kernel's integer arguments, in CLSWEEP_DRIVER_LOG.
#include <array>

#include "preloaded.hpp"

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void* value,
                       size_t* size) {
  const Query query{room, value, size};
  switch (name) {
    case CL_DEVICE_NAME:
      return query.answer("llvmpipe (LLVM 15.0.6, 256 bits)");
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE:
      return query.answer(cl_ulong{0});
    default:
      return REAL(clGetDeviceInfo)(device, name, room, value, size);
  }
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* memory,
                      cl_int* error) {
  note("buffer " + std::to_string(bytes));
  return REAL(clCreateBuffer)(context, flags, bytes, memory, error);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint position, size_t bytes, const void* value) {
  if (bytes == sizeof(cl_int)) {
    std::array<char, 64> name{};
    REAL(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr);
    note(name.data() + (' ' + std::to_string(*static_cast<const cl_int*>(value))));
  }
  return REAL(clSetKernelArg)(kernel, position, bytes, value);
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
