// SPDX-License-Identifier: BSD-3-Clause
// The two ways into a program. The ICD loader takes this library as a layer, which also reaches a
// program that opens the loader itself. Preloading serves a loader that has no layers.
#include "capture/driver.hpp"
// The line above chooses the version of OpenCL's headers.
#include <CL/cl_layer.h>
#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "capture/hooks.hpp"

// Each call that is intercepted, with its hook.
#define CLSWEEP_HOOKS(X)                                   \
  X(clSetKernelArg, set_argument)                          \
  X(clSetKernelArgSVMPointer, set_shared_pointer)          \
  X(clSetKernelExecInfo, set_execution_info)               \
  X(clCloneKernel, clone_kernel)                           \
  X(clReleaseKernel, release_kernel)                       \
  X(clCreateKernel, create_kernel)                         \
  X(clCreateKernelsInProgram, create_kernels)              \
  X(clReleaseEvent, release_event)                         \
  X(clSetEventCallback, set_callback)                      \
  X(clCreateUserEvent, create_user_event)                  \
  X(clSetUserEventStatus, end_user_event)                  \
  X(clCreateCommandQueue, create_queue)                    \
  X(clCreateCommandQueueWithProperties, create_queue_with) \
  X(clEnqueueNDRangeKernel, enqueue_range)                 \
  X(clEnqueueTask, enqueue_task)

// The other calls that the hooks make.
#define CLSWEEP_CALLS(X)         \
  X(clBuildProgram);             \
  X(clCreateBuffer);             \
  X(clCreateProgramWithSource);  \
  X(clEnqueueCopyBuffer);        \
  X(clEnqueueCopyImageToBuffer); \
  X(clEnqueueReadBuffer);        \
  X(clGetCommandQueueInfo);      \
  X(clGetDeviceInfo);            \
  X(clGetEventInfo);             \
  X(clGetEventProfilingInfo);    \
  X(clGetImageInfo);             \
  X(clGetKernelArgInfo);         \
  X(clGetKernelInfo);            \
  X(clGetKernelWorkGroupInfo);   \
  X(clGetMemObjectInfo);         \
  X(clGetProgramBuildInfo);      \
  X(clGetProgramInfo);           \
  X(clGetSamplerInfo);           \
  X(clReleaseMemObject);         \
  X(clReleaseProgram);           \
  X(clRetainProgram);            \
  X(clWaitForEvents);

namespace clsweep::capture {
namespace {

Driver below_layer;

/// Finds the program's loader among its libraries. RTLD_NEXT would miss a loader that came with a
/// plug-in, such as a module of Python.
void* find_loader() {
  std::vector<std::string> files;
  ::dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t /*size*/, void* found) {
        static_cast<std::vector<std::string>*>(found)->emplace_back(info->dlpi_name);
        return 0;
      },
      &files);
  for (const std::string& file : files) {
    void* library = file.empty() ? nullptr : ::dlopen(file.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    void* function = library != nullptr ? ::dlsym(library, "clGetPlatformIDs") : nullptr;
    if (Dl_info owner{}; function != nullptr && ::dladdr(function, &owner) != 0) {
      return ::dlopen(owner.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    }
  }
  return RTLD_NEXT;
}

const Driver& loader() {
  static const Driver table = [] {
    void* library = find_loader();
    Driver found{};
#define CLSWEEP_FIND(call, ...) \
  found.call = reinterpret_cast<decltype(found.call)>(::dlsym(library, #call));
    CLSWEEP_HOOKS(CLSWEEP_FIND)
    CLSWEEP_CALLS(CLSWEEP_FIND)
    return found;
  }();
  return table;
}

template <auto call, auto hook, typename... Arguments>
auto intercept(const Driver& next, Arguments... arguments) {
  if (is_in_hook) {
    return (next.*call)(arguments...);
  }
  is_in_hook = true;
  const auto result = hook(next, arguments...);
  is_in_hook = false;
  return result;
}

}  // namespace
}  // namespace clsweep::capture

using namespace clsweep::capture;

// NOLINTBEGIN(readability-identifier-naming): OpenCL has named these functions.
cl_int clGetLayerInfo(cl_layer_info name, size_t room, void* value, size_t* size) {
  const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (name != CL_LAYER_API_VERSION || (value != nullptr && room < sizeof version)) {
    return CL_INVALID_VALUE;
  }
  if (value != nullptr) {
    std::memcpy(value, &version, sizeof version);
  }
  if (size != nullptr) {
    *size = sizeof version;
  }
  return CL_SUCCESS;
}

/// A process may have two loaders. Either passes a call on by its handle, so the first serves both.
cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* layer_entries,
                   const cl_icd_dispatch** layer) {
  static Driver hooks{};  // The loader passes on the calls that have no entry here.
  const std::size_t bytes = std::min(entries * sizeof(void*), sizeof hooks);
  if (below_layer.clGetPlatformIDs == nullptr) {
    std::memcpy(&below_layer, target, bytes);
  }
#define CLSWEEP_LAYER(call, hook)                                     \
  hooks.call = [](auto... arguments) {                                \
    return intercept<&Driver::call, hook>(below_layer, arguments...); \
  };
  CLSWEEP_HOOKS(CLSWEEP_LAYER)
  *layer_entries = bytes / sizeof(void*);
  *layer = &hooks;
  return CL_SUCCESS;
}

// Recent loaders take a layer only if it has these two, which older headers do not declare.
extern "C" cl_int clInitLayerWithProperties(cl_uint entries, const cl_icd_dispatch* target,
                                            cl_uint* layer_entries, const cl_icd_dispatch** layer,
                                            const cl_properties* /*properties*/) {
  return clInitLayer(entries, target, layer_entries, layer);
}

extern "C" cl_int clDeinitLayer() {
  return CL_SUCCESS;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint position, size_t size, const void* value) {
  return intercept<&Driver::clSetKernelArg, set_argument>(loader(), kernel, position, size, value);
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint position, const void* value) {
  return intercept<&Driver::clSetKernelArgSVMPointer, set_shared_pointer>(loader(), kernel,
                                                                          position, value);
}

cl_int clSetKernelExecInfo(cl_kernel kernel, cl_uint name, size_t size, const void* value) {
  return intercept<&Driver::clSetKernelExecInfo, set_execution_info>(loader(), kernel, name, size,
                                                                     value);
}

cl_kernel clCloneKernel(cl_kernel kernel, cl_int* status) {
  return intercept<&Driver::clCloneKernel, clone_kernel>(loader(), kernel, status);
}

cl_int clReleaseKernel(cl_kernel kernel) {
  return intercept<&Driver::clReleaseKernel, release_kernel>(loader(), kernel);
}

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* status) {
  return intercept<&Driver::clCreateKernel, create_kernel>(loader(), program, name, status);
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint room, cl_kernel* kernels,
                                cl_uint* count) {
  return intercept<&Driver::clCreateKernelsInProgram, create_kernels>(loader(), program, room,
                                                                      kernels, count);
}

cl_int clReleaseEvent(cl_event event) {
  return intercept<&Driver::clReleaseEvent, release_event>(loader(), event);
}

cl_int clSetEventCallback(cl_event event, cl_int moment, EventCallback function, void* data) {
  return intercept<&Driver::clSetEventCallback, set_callback>(loader(), event, moment, function,
                                                              data);
}

cl_event clCreateUserEvent(cl_context context, cl_int* status) {
  return intercept<&Driver::clCreateUserEvent, create_user_event>(loader(), context, status);
}

cl_int clSetUserEventStatus(cl_event event, cl_int outcome) {
  return intercept<&Driver::clSetUserEventStatus, end_user_event>(loader(), event, outcome);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int* status) {
  return intercept<&Driver::clCreateCommandQueue, create_queue>(loader(), context, device,
                                                                properties, status);
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties* properties,
                                                    cl_int* status) {
  return intercept<&Driver::clCreateCommandQueueWithProperties, create_queue_with>(
      loader(), context, device, properties, status);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* global, const size_t* local,
                              cl_uint awaited_count, const cl_event* awaited, cl_event* event) {
  return intercept<&Driver::clEnqueueNDRangeKernel, enqueue_range>(
      loader(), queue, kernel, dimensions, offset, global, local, awaited_count, awaited, event);
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint awaited_count,
                     const cl_event* awaited, cl_event* event) {
  return intercept<&Driver::clEnqueueTask, enqueue_task>(loader(), queue, kernel, awaited_count,
                                                         awaited, event);
}
// NOLINTEND(readability-identifier-naming)
