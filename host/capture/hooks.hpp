// SPDX-License-Identifier: BSD-3-Clause
// What happens in place of a program's calls. Each hook makes the call through `cl`, and lets no
// exception out.
#pragma once

#include "capture/driver.hpp"

namespace clsweep::capture {

/// A preloaded hook calls the loader, which may call the same hook again as a layer.
inline thread_local bool is_in_hook = false;

using EventCallback = void(CL_CALLBACK*)(cl_event, cl_int, void*);

cl_int set_argument(const Driver& cl, cl_kernel kernel, cl_uint position, std::size_t size,
                    const void* value);
cl_int set_shared_pointer(const Driver& cl, cl_kernel kernel, cl_uint position, const void* value);
cl_int set_execution_info(const Driver& cl, cl_kernel kernel, cl_uint name, std::size_t size,
                          const void* value);
cl_kernel create_kernel(const Driver& cl, cl_program program, const char* name, cl_int* status);
cl_int create_kernels(const Driver& cl, cl_program program, cl_uint room, cl_kernel* kernels,
                      cl_uint* count);
cl_kernel clone_kernel(const Driver& cl, cl_kernel kernel, cl_int* status);
cl_int release_kernel(const Driver& cl, cl_kernel kernel);

cl_event create_user_event(const Driver& cl, cl_context context, cl_int* status);
cl_int end_user_event(const Driver& cl, cl_event event, cl_int outcome);
cl_int release_event(const Driver& cl, cl_event event);
cl_int set_callback(const Driver& cl, cl_event event, cl_int moment, EventCallback function,
                    void* data);

cl_command_queue create_queue(const Driver& cl, cl_context context, cl_device_id device,
                              cl_command_queue_properties properties, cl_int* status);
cl_command_queue create_queue_with(const Driver& cl, cl_context context, cl_device_id device,
                                   const cl_queue_properties* properties, cl_int* status);

cl_int enqueue_range(const Driver& cl, cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const std::size_t* offset, const std::size_t* global, const std::size_t* local,
                     cl_uint awaited_count, const cl_event* awaited, cl_event* event);
cl_int enqueue_task(const Driver& cl, cl_command_queue queue, cl_kernel kernel,
                    cl_uint awaited_count, const cl_event* awaited, cl_event* event);

}  // namespace clsweep::capture
