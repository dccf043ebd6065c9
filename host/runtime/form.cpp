// SPDX-License-Identifier: BSD-3-Clause
#include "runtime/form.hpp"

namespace clsweep {

const char* name_of(Form form) {
  if (form == Form::ptx) {
    return "ptx";
  }
  return form == Form::sub_group ? "sub_group" : "local";
}

std::optional<Form> form_of(const Design& design, const DeviceInfo& device) {
  if (design.requires_matrix_units) {
    return device.has_matrix_units() ? Form::ptx : Form::local;
  }
  if (!design.requires_warps) {
    return std::nullopt;
  }
  if (device.has_ptx_warps()) {
    return Form::ptx;
  }
  return device.has_sub_groups_of_32 ? Form::sub_group : Form::local;
}

bool uses_matrix_units(const Design& design, const DeviceInfo& device) {
  return design.requires_matrix_units && device.has_matrix_units();
}

std::optional<std::string> unmet_requirement(const Design& design, const DeviceInfo& device) {
  if (design.precision == ElementType::f64 && !device.has_f64) {
    return "the device has no double precision";
  }
  // The imitation is there to verify the logic around the products. No GPU would gain by it.
  const bool may_imitate = device.type == "cpu" || device.emulated;
  if (design.requires_matrix_units && !device.has_matrix_units() && !may_imitate) {
    return "the design requires the matrix units of an NVIDIA GPU of compute capability 8.0 or "
           "more";
  }
  return std::nullopt;
}

std::string build_options_for(const Design& design, const DeviceInfo& device) {
  std::string options = design.build_options;
  const auto add = [&](const std::string& option) {
    options += (options.empty() ? "" : " ") + option;
  };
  if (const std::optional<Form> form = form_of(design, device); form == Form::ptx) {
    add(fmt::format("-DCLSWEEP_PTX={}", device.compute_capability));
  } else if (form == Form::sub_group) {
    add("-DCLSWEEP_SUB_GROUPS");
  }
  if (design.max_registers > 0 && device.is_nvidia()) {
    add(fmt::format("-cl-nv-maxrregcount={0} -DCLSWEEP_MAX_REGISTERS={0}", design.max_registers));
  }
  return options;
}

}  // namespace clsweep
