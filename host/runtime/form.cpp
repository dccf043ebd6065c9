// SPDX-License-Identifier: BSD-3-Clause
#include "runtime/form.hpp"

#include <array>

namespace clsweep {

const char* name_of(Form form) {
  constexpr std::array names{"ptx", "amdgcn", "sub_group", "local"};
  return names.at(static_cast<std::size_t>(form));
}

std::optional<Form> form_of(const Design& design, const DeviceInfo& device) {
  if (design.requires_matrix_units) {
    return device.has_matrix_units() ? Form::ptx : Form::local;
  }
  if (!design.requires_warps) {
    return std::nullopt;
  }
  for (const auto& [form, is_offered] : {std::pair(Form::ptx, device.has_ptx_warps()),
                                         {Form::amdgcn, device.is_rocm},
                                         {Form::sub_group, device.has_warp_sub_groups}}) {
    if (is_offered && design.forms.contains(name_of(form))) {
      return form;
    }
  }
  return Form::local;
}

bool uses_matrix_units(const Design& design, const DeviceInfo& device) {
  return design.requires_matrix_units && device.has_matrix_units();
}

std::optional<std::string> unmet_requirement(const Design& design, const DeviceInfo& device) {
  if (design.precision == ElementType::f64 && !device.has_f64) {
    return "the device has no double precision";
  }
  for (const std::string& extension : design.required_extensions) {
    if (!device.has_extension(extension)) {
      return "the device lacks the extension " + extension;
    }
  }
  if (!design.images.empty() && !device.has_images) {
    return "the device has no images";
  }
  // Imitated matrix units only verify the logic around the products. No GPU would gain by them.
  const bool may_imitate = device.type == "cpu" || device.emulated;
  if (design.requires_matrix_units && !device.has_matrix_units() && !may_imitate) {
    return "the design requires the matrix units of an NVIDIA GPU of compute capability 8.0 or "
           "more";
  }
  return std::nullopt;
}

std::string build_options_for(const Design& design, const DeviceInfo& device,
                              const Launch* launch) {
  std::string options = design.build_options;
  const auto add = [&](const std::string& option) {
    options += (options.empty() || option.empty() ? "" : " ") + option;
  };
  add(launch != nullptr ? launch->build_options : design.first_launch_options());
  if (const Form form = form_of(design, device).value_or(Form::local); form == Form::ptx) {
    add(fmt::format("-DCLSWEEP_PTX={}", device.compute_capability));
  } else if (form == Form::sub_group) {
    // Intel's compiler of 2022 fails in its own header on OpenCL C 3.0 for Ponte Vecchio.
    add(fmt::format("-DCLSWEEP_KHR_SUBGROUPS -cl-std=CL{}", device.is_intel() ? "2.0" : "3.0"));
  } else if (form == Form::amdgcn) {
    add("-DCLSWEEP_AMDGCN");
  }
  if (device.is_gpu() && device.least_sub_group == 16) {
    // Ponte Vecchio and Xe2 default to sub-groups of 32, where registers run short.
    add("-DCLSWEEP_SUB_GROUPS_OF_16");
  }
  // A driver's cache of binaries may know a program by its source and options alone.
  if (!design.headers.empty()) {
    add("-DCLSWEEP_HEADERS=h" + design.headers_hash());
  }
  if (design.max_registers > 0 && device.is_nvidia()) {
    add(fmt::format("-cl-nv-maxrregcount={0} -DCLSWEEP_MAX_REGISTERS={0}", design.max_registers));
  }
  return options;
}

}  // namespace clsweep
