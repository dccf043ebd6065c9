// SPDX-License-Identifier: BSD-3-Clause
// Calls to OpenCL from within another program, which go through a table and never to a loader.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_icd.h>

#include <memory>
#include <stdexcept>
#include <string>

namespace clsweep::capture {

using Driver = cl_icd_dispatch;

/// A launch cannot be captured. The message completes "NAME cannot be captured: ".
class Uncapturable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline void require_success(cl_int status, const char* task) {
  if (status != CL_SUCCESS) {
    throw Uncapturable(std::string("the driver failed to ") + task + ", with the status " +
                       std::to_string(status));
  }
}

/// Calls one of the clGet...Info functions, for a value of fixed size.
template <typename T, typename Function, typename... Leading>
T ask(Function function, Leading... leading) {
  T value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): A handle is a pointer.
  require_success(function(leading..., sizeof value, &value, nullptr), "describe the launch");
  return value;
}

template <typename Function, typename... Leading>
std::string ask_for_text(Function function, Leading... leading) {
  std::size_t size = 0;
  require_success(function(leading..., 0, nullptr, &size), "describe the launch");
  std::string text(size + 1, '\0');
  require_success(function(leading..., size + 1, text.data(), nullptr), "describe the launch");
  return text.substr(0, text.find('\0'));
}

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int(CL_API_CALL*)(Handle)>;

/// The arguments of clEnqueueNDRangeKernel.
struct Enqueuing {
  cl_command_queue queue;
  cl_kernel kernel;
  cl_uint dimensions;
  const std::size_t* offset;
  const std::size_t* global;
  const std::size_t* local;
  cl_uint awaited_count;
  const cl_event* awaited;

  cl_int launch(const Driver& cl, cl_event* event) const {
    return cl.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local,
                                     awaited_count, awaited, event);
  }
};

}  // namespace clsweep::capture
