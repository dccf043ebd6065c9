// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "runtime/bound_launch.hpp"

// Where a binary's pointers are linked to several memory banks, XRT allocates a buffer only when it
// first becomes an argument, in that argument's bank. Any transfer before that fails.
namespace clsweep {

/// Sets a kernel's argument. Throws Unsupported if the array cannot be in the argument's bank.
void pass_array(const DeviceInfo& device, cl::Kernel& kernel, cl_uint position,
                std::string_view name, const DeviceArray& array);

/// Makes XRT allocate all the arrays, even those that no launch has taken yet, so that they can be
/// transferred. Throws as pass_array() does, and does nothing on other runtimes.
void place_in_banks(const Session& session, const Design& design, const cl::Program& program,
                    const DeviceArrays& arrays);

}  // namespace clsweep
