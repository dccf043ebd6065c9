// SPDX-License-Identifier: BSD-3-Clause
// What happens in place of a program's calls. Each hook makes the call through `cl`, and lets no
// exception out.
#pragma once

#include "capture/driver.hpp"

namespace clsweep::capture {

cl_int set_argument(const Driver& cl, cl_kernel kernel, cl_uint position, std::size_t size,
                    const void* value);
cl_int set_shared_pointer(const Driver& cl, cl_kernel kernel, cl_uint position, const void* value);
cl_int set_execution_info(const Driver& cl, cl_kernel kernel, cl_uint name, std::size_t size,
                          const void* value);
cl_kernel clone_kernel(const Driver& cl, cl_kernel kernel, cl_int* status);
cl_int release_kernel(const Driver& cl, cl_kernel kernel);
cl_int release_program(const Driver& cl, cl_program program);

cl_event create_user_event(const Driver& cl, cl_context context, cl_int* status);
cl_int end_user_event(const Driver& cl, cl_event event, cl_int outcome);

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
