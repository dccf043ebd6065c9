// SPDX-License-Identifier: BSD-3-Clause
// libcuda on the host's memory, compiled with the toolkit's header so that its types and constants
// are NVIDIA's. It has two equal cards, on the buses 4 and 3, and notes in CLSWEEP_DRIVER_LOG which
// one got a context.
#include <cuda.h>

#include <algorithm>
#include <chrono>

#include "../exclusive_mode.hpp"
#include "../preloaded.hpp"

// The header renames it to a second version, but the driver still has the first.
#undef cuEventElapsedTime

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
// NOLINTBEGIN(performance-no-int-to-ptr)
struct CUctx_st {};

struct CUevent_st {
  std::chrono::steady_clock::time_point recorded;
};

namespace {

CUcontext current = nullptr;

char bus_of(CUdevice device) {
  return static_cast<char>(4 - device);
}

CUresult in_context() {
  return current != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

}  // namespace

extern "C" {

CUresult cuInit(unsigned flags) {
  return flags == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorName(CUresult error, const char** name) {
  *name = error == CUDA_ERROR_DEVICE_UNAVAILABLE ? "CUDA_ERROR_DEVICE_UNAVAILABLE" : nullptr;
  return *name != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDeviceGetCount(int* count) {
  *count = 2;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  *device = ordinal;
  return ordinal < 2 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char* name, int room, CUdevice) {
  std::strncpy(name, "Tesla T4", room);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice device) {
  *uuid = {{'\xF3', bus_of(device)}};
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  static CUctx_st primary;
  if (!admits_a_context()) {
    return CUDA_ERROR_DEVICE_UNAVAILABLE;
  }
  note("cuda " + std::to_string(bus_of(device)));
  *context = &primary;
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
  current = context;
  return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize() {
  return in_context();
}

CUresult cuModuleLoadData(CUmodule*, const void*) {
  return in_context();
}

CUresult cuModuleGetFunction(CUfunction*, CUmodule, const char*) {
  return in_context();
}

CUresult cuLaunchKernel(CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                        unsigned, CUstream, void** arguments, void** extra) {
  return arguments != nullptr && extra == nullptr ? in_context() : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  *event = new CUevent_st;
  return (flags & CU_EVENT_DISABLE_TIMING) == 0 ? in_context() : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuEventRecord(CUevent event, CUstream) {
  event->recorded = std::chrono::steady_clock::now();
  return in_context();
}

/// The gate is still closed whenever the host asks.
CUresult cuEventQuery(CUevent) {
  return CUDA_ERROR_NOT_READY;
}

CUresult cuEventSynchronize(CUevent) {
  return in_context();
}

CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  *milliseconds = std::chrono::duration<float, std::milli>(end->recorded - start->recorded).count();
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  *address = reinterpret_cast<CUdeviceptr>(std::malloc(bytes));
  return bytes > 0 ? in_context() : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemFree(CUdeviceptr address) {
  std::free(reinterpret_cast<void*>(address));
  return in_context();
}

CUresult cuMemsetD32(CUdeviceptr address, unsigned word, size_t count) {
  std::fill_n(reinterpret_cast<unsigned*>(address), count, word);
  return in_context();
}

CUresult cuMemcpyHtoD(CUdeviceptr target, const void* source, size_t bytes) {
  std::memcpy(reinterpret_cast<void*>(target), source, bytes);
  return in_context();
}

CUresult cuMemcpyDtoH(void* target, CUdeviceptr source, size_t bytes) {
  std::memcpy(target, reinterpret_cast<void*>(source), bytes);
  return in_context();
}
}
// NOLINTEND(performance-no-int-to-ptr)
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
