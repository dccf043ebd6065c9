// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <optional>
#include <string>

#include "model/design.hpp"
#include "model/device_info.hpp"

namespace clsweep {

/// How a device provides the warp operations and matrix products of kernels/common.
enum class Form { ptx, amdgcn, sub_group, local };

const char* name_of(Form form);

/// Picks the best form that device and design share, if the design needs warps or matrix units.
std::optional<Form> form_of(const Design& design, const DeviceInfo& device);

/// Whether the design's products run on the device's matrix units, and not in their imitation.
bool uses_matrix_units(const Design& design, const DeviceInfo& device);

/// Returns the reason why the device cannot run the design, if that is known before building.
std::optional<std::string> unmet_requirement(const Design& design, const DeviceInfo& device);

/// Returns the design's build options, plus the options for its form and its register limit, and
/// the options of a launch. The default is the first launch.
std::string build_options_for(const Design& design, const DeviceInfo& device,
                              const Launch* launch = nullptr);

}  // namespace clsweep
