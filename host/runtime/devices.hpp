// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <optional>
#include <vector>

#include "model/device_info.hpp"
#include "runtime/cl.hpp"

namespace clsweep {

/// This variable holds Intel's runtime for CPUs to an instruction set.
inline constexpr const char* intel_instruction_set = "CL_CONFIG_CPU_TARGET_ARCH";

/// Chooses PoCL's settings, unless the user did. Call it before any other OpenCL call.
void set_driver_defaults();

/// Leaves PoCL to compile a kernel for each size of work-group, as it does in any other program.
/// Call it before set_driver_defaults().
void compile_as_in_a_program();

/// Makes set_driver_defaults() ask PoCL for a second device, which runs kernels on the calling
/// thread. PoCL then hides any device that is no CPU. list_devices() leaves the second device out.
void allow_calling_thread();

bool has_asked_for_calling_thread();

std::vector<DeviceInfo> list_devices();
DeviceInfo info_of(const cl::Device& device);

/// Finds a device that another process has listed. Throws if the device has gone.
cl::Device device_matching(const DeviceInfo& wanted);

/// Finds PoCL's device that runs kernels on the calling thread, unless `device` is that device.
std::optional<cl::Device> calling_thread_beside(const cl::Device& device);

/// Some drivers pad their strings with spaces or count the terminator.
std::string unpadded(std::string text);

}  // namespace clsweep
