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

/// The best form that both the device and the design have. Nothing if the design requires nothing.
std::optional<Form> form_of(const Design& design, const DeviceInfo& device);

/// Whether the design's products run on the device's matrix units, and not in their imitation.
bool uses_matrix_units(const Design& design, const DeviceInfo& device);

/// Why the device cannot run the design, where that is known before building it.
std::optional<std::string> unmet_requirement(const Design& design, const DeviceInfo& device);

/// The design's own options, and those that select its form and limit its registers.
std::string build_options_for(const Design& design, const DeviceInfo& device);

}  // namespace clsweep
