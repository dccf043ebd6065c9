// SPDX-License-Identifier: BSD-3-Clause
#include "runtime/open_design.hpp"

#include <fmt/ranges.h>

#include "model/parameters.hpp"
#include "model/synthesis.hpp"
#include "runtime/bound_launch.hpp"
#include "runtime/form.hpp"
#include "support/text.hpp"

namespace clsweep {
namespace {

Programs programs_for(const Session& session, const Design& design, const std::string& options) {
  const DeviceInfo& device = session.info();
  const std::string file = design.folder / design.source_file;
  if (is_simulated(design, device)) {
    const SimulationBuild built = build_simulation(design);
    if (built.library.empty()) {
      refuse("{} does not build:\n{}", file, built.log);
    }
    return Programs(Simulation(built.library));
  }
  if (const auto reason = unmet_requirement(design, device)) {
    throw Unsupported(*reason);
  }
  if (!device.has_compiler()) {
    const fs::path binary = Synthesis(design).binary(device.emulated ? "emulate" : "hardware");
    return {session, design, session.load(read_file(binary), "")};
  }
  const BuiltProgram built =
      session.build(design.source, build_options_for(design, device) + options);
  if (built.failure) {
    refuse("{} does not build: {}\n{}", file, *built.failure, built.log);
  }
  return {session, design, built.program};
}

/// Whether a design has a built-in `interface`. A user's operation may only share its name.
bool fits(const Interface& interface, const Design& design, const Interface& declared) {
  std::set<std::string> own = plain_arguments_of(design);
  for (const Operand& operand : declared) {
    own.insert(operand.name);
    const auto namesake = std::ranges::find(interface, operand.name, &Operand::name);
    if (namesake != interface.end() && namesake->type && operand.type &&
        is_integer(*namesake->type) != is_integer(*operand.type)) {
      return false;
    }
  }
  for (const Operand& operand : interface) {
    std::erase_if(own, [&](const std::string& name) {
      return name == operand.name || name == operand.range ||
             std::ranges::count(operand.axes, name) > 0;
    });
  }
  return !interface.empty() && (!design.layouts.empty() || own.empty());
}

/// Works out a design's operands. `declared` holds the kernels' parameters as the driver reports
/// them. It tells which buffers are only read, and is used if design.json states no operands.
Interface interface_of_design(const Design& design, const Interface& declared) {
  Interface stated = design.operands;
  for (Operand& operand : stated) {
    const auto own = std::ranges::find(declared, operand.name, &Operand::name);
    if (operand.axes.empty() && own != declared.end()) {
      operand.role = own->role;
      operand.type = operand.type ? operand.type : own->type;
    }
  }
  if (!stated.empty()) {
    return stated;
  }
  if (Interface built_in = interface_of(design.operation, design.precision);
      fits(built_in, design, declared)) {
    return built_in;
  }
  if (declared.empty()) {
    throw Unsupported(
        "found no `operands` in design.json, and the driver does not tell a kernel's parameters");
  }
  return declared;
}

}  // namespace

std::set<std::string> plain_arguments_of(const Design& design) {
  std::set<std::string> names;
  for (const Launch* launch : all_of_kind<Launch>(design.steps)) {
    for (const Argument& argument : launch->arguments) {
      if (is_name(argument.text) && !design.names({}).contains(argument.text)) {
        names.insert(argument.text);
      }
    }
  }
  for (const Repeat* repeat : all_of_kind<Repeat>(design.steps)) {
    names.erase(repeat->counter);
  }
  for (const Scratch& scratch : design.scratch) {
    names.erase(scratch.name);
  }
  for (const char* of_the_host : {"compute_units", "group_count", "part", overwrite_flag}) {
    names.erase(of_the_host);
  }
  return names;
}

OpenDesign::OpenDesign(const Session& session, const fs::path& folder)
    : design(load_design(folder)),
      programs(programs_for(session, design, parameters_option)),
      interface(
          interface_of_design(design, declared_interface(design, parameters_in(programs.first())))),
      is_built_in(std::ranges::none_of(interface, [](auto& each) { return each.axes.empty(); })) {
  if (is_built_in) {
    return;
  }
  if (const fs::path file = folder / "launch.json"; fs::exists(file)) {
    naming_file(file.string(), [&] {
      const Json launch = parse_document(read_file(file));
      exported_dimensions = field<Integers>(launch, "dimensions");
      exported_counts = field_or(launch, "by_value", Integers());
      exported_structs = field_or(launch, "structs", exported_structs);
      for (const auto& [name, buffer] :
           field_or(launch, "buffers", std::map<std::string, Json>())) {
        exported_counts[name] = field<std::int64_t>(buffer, "count");
        if (const auto operand = std::ranges::find(interface, name, &Operand::name);
            operand != interface.end()) {
          operand->type = element_type_named(field<std::string>(buffer, "type"));
        }
      }
    });
  }
}

OpenDesign::OpenDesign(const Session& session, OpenDesign like) : OpenDesign(std::move(like)) {
  programs = programs_for(session, design, "");
}

bool OpenDesign::takes(const std::string& name) const {
  const auto has_it = [&](const Expression& text) { return mentions(text, name); };
  if (is_built_in) {
    return std::ranges::any_of(interface, [&](const Operand& operand) {
      return operand.range == name || std::ranges::any_of(operand.axes, has_it);
    });
  }
  const auto is_in = [&](const Launch* launch) { return launch->mentions(name); };
  return !design.knobs.contains(name) &&
         (exported_dimensions.contains(name) || design.specialized_dimensions.contains(name) ||
          std::ranges::any_of(all_of_kind<Launch>(design.steps), is_in) ||
          std::ranges::any_of(all_of_kind<Repeat>(design.steps), has_it, &Repeat::rounds) ||
          std::ranges::any_of(design.scratch, has_it, &Scratch::count) ||
          std::ranges::any_of(design.lengths,
                              [&](auto& length) { return has_it(length.second); }) ||
          std::ranges::any_of(
              design.images,
              [&](auto& image) { return std::ranges::any_of(image.second.size, has_it); }) ||
          std::ranges::any_of(design.constraints, has_it));
}

std::map<std::string, ElementType> OpenDesign::value_types() const {
  std::map<std::string, ElementType> types;
  for (const Launch* launch : all_of_kind<Launch>(design.steps)) {
    for (const Argument& argument : launch->arguments) {
      if (argument.kind == Argument::Kind::scalar && is_name(argument.text)) {
        types[argument.text] = argument.type;
      }
    }
  }
  return types;
}

const Operand& OpenDesign::operand(const std::string& name) const {
  const auto found = std::ranges::find(interface, name, &Operand::name);
  if (found == interface.end()) {
    std::vector<std::string> names;
    std::ranges::transform(interface, std::back_inserter(names), &Operand::name);
    refuse("found the operand '{}', expected one of {}", name, fmt::join(names, ", "));
  }
  return *found;
}

std::size_t OpenDesign::count_of(const Operand& operand, const Integers& dimensions) const {
  if (is_built_in) {
    const Scope names(dimensions.begin(), dimensions.end());
    return evaluate_within(fmt::format("({})", fmt::join(operand.axes, ") * (")), names, 0);
  }
  if (const auto stated = design.lengths.find(operand.name); stated != design.lengths.end()) {
    Integers sizes = dimensions;
    sizes.insert(design.specialized_dimensions.begin(), design.specialized_dimensions.end());
    return evaluate_within(stated->second, design.names(sizes), 0);
  }
  const auto found = exported_counts.find(operand.name);
  if (found == exported_counts.end() || !std::ranges::includes(dimensions, exported_dimensions)) {
    refuse(
        "found no length of {} for these sizes, so it cannot be checked; state it under `lengths` "
        "in op.toml, or in the design's design.json",
        operand.name);
  }
  return found->second;
}

Json parameters_in(cl::Program program) {
  Json parameters = Json::object();
  try {
    std::vector<cl::Kernel> kernels;
    program.createKernels(&kernels);
    for (const cl::Kernel& kernel : kernels) {
      Json& list = parameters[kernel.getInfo<CL_KERNEL_FUNCTION_NAME>()] = Json::array();
      for (cl_uint at = 0; at < kernel.getInfo<CL_KERNEL_NUM_ARGS>(); ++at) {
        const auto space = kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(at);
        const auto qualifiers = kernel.getArgInfo<CL_KERNEL_ARG_TYPE_QUALIFIER>(at);
        list.push_back({{"name", kernel.getArgInfo<CL_KERNEL_ARG_NAME>(at)},
                        {"type", kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(at)},
                        {"local", space == CL_KERNEL_ARG_ADDRESS_LOCAL},
                        {"const", (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0}});
      }
    }
  } catch (const cl::Error&) {
    return Json::object();  // A driver need not report parameters.
  }
  return parameters;
}

}  // namespace clsweep
