// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <string>

namespace clsweep {

/// Formats an error for a message, as in "clSetKernelArg: CL_INVALID_ARG_SIZE".
std::string describe(const cl::Error& error);

}  // namespace clsweep
