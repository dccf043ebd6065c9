// SPDX-License-Identifier: BSD-3-Clause
#include "runtime/bound_launch.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "model/scalar.hpp"
#include "runtime/banks.hpp"
#include "runtime/form.hpp"
#include "support/arithmetic.hpp"

namespace clsweep {
namespace {

using Sizes = std::vector<std::size_t>;

cl::NDRange range_of(const Sizes& sizes) {
  if (sizes.size() == 1) {
    return {sizes[0]};
  }
  return sizes.size() == 2 ? cl::NDRange(sizes[0], sizes[1])
                           : cl::NDRange(sizes[0], sizes[1], sizes[2]);
}

std::string too_large(std::size_t items, std::size_t limit) {
  return fmt::format("a work-group of {} is beyond the device's limit of {}", items, limit);
}

/// Throws Unsupported for a group beyond the device's limits. NVIDIA's driver reports 256 as every
/// kernel's largest group, yet launches larger groups. So only a launch can test such a group, and
/// the result is the message to give if that launch fails.
std::optional<std::string> require_within_limits(const Session& session, const cl::Kernel& kernel,
                                                 const Sizes& group) {
  if (!session.info().has_compiler()) {
    return std::nullopt;  // A board's binary was built for this very launch.
  }
  const Sizes longest = session.device().getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>();
  const std::size_t vouched = kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(session.device());
  const std::size_t largest = session.info().is_gpu() ? session.info().max_group_size : vouched;
  std::size_t items = 1;
  for (std::size_t axis = 0; axis < group.size(); ++axis) {
    items *= group[axis];
    if (group[axis] > longest.at(axis) || items > largest) {
      throw Unsupported(too_large(items, items > largest ? largest : longest[axis]));
    }
  }
  const cl_ulong local = kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(session.device());
  if (local > session.info().local_bytes) {
    throw Unsupported(
        fmt::format("the kernel takes {} bytes of local memory, and the device has {}", local,
                    session.info().local_bytes));
  }
  return items > vouched ? std::optional(too_large(items, vouched)) : std::nullopt;
}

/// Evaluates a launch's work-group. It is empty if the driver chooses.
Sizes group_of(const Session& session, const cl::Program& program, const Launch& launch,
               const Scope& names) {
  Sizes group;
  for (const Expression& size : launch.group_size) {
    group.push_back(evaluate_within(size, names, 0));
  }
  if (std::ranges::min(group) > 0) {
    return group;
  }
  if (std::ranges::max(group) > 0) {
    refuse("kernel {}: found the group_size {}, expected no 0, or only 0 for the driver's choice",
           launch.kernel, fmt::join(group, " x "));
  }
  const auto required = cl::Kernel(program, launch.kernel.c_str())
                            .getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(session.device());
  return {required.begin(), required.begin() + (required[0] > 0 ? std::ssize(group) : 0)};
}

}  // namespace

Array scalar_for(const Argument& argument, const Bindings& bindings) {
  const auto operand = bindings.scalars.find(argument.text);
  if (operand != bindings.scalars.end() && operand->second.type() == argument.type) {
    return operand->second;  // An expression holds no ulong beyond 63 bits.
  }
  if (operand != bindings.scalars.end() && operand->second.size() != 1) {
    refuse("found {} in its elements, expected {}", name_of(operand->second.type()),
           name_of(argument.type));
  }
  if (argument.kind == Argument::Kind::buffer_or_int && operand == bindings.scalars.end()) {
    return scalar_of(evaluate_within(argument.text, bindings.names, -max_index - 1), argument.type);
  }
  return scalar_of(value_of(argument.text, bindings.names), argument.type);
}

Scope Bindings::all_names() const {
  Scope all = names;
  for (const auto& [name, scalar] : scalars) {
    if (scalar.size() == 1) {
      all.emplace(name, value_in(scalar));
    }
  }
  return all;
}

std::int64_t evaluate_within(const Expression& expression, const Scope& names, std::int64_t least) {
  const std::int64_t value = evaluate(expression, names);
  if (value < least) {
    refuse("found {} = {}, expected at least {}", expression, value, least);
  }
  if (value > max_index) {
    throw Unsupported(fmt::format("{} = {} is beyond 32-bit indices", expression, value));
  }
  return value;
}

BoundLaunch::BoundLaunch(const Session& session, const Design& design, const cl::Program& program,
                         const Launch& launch, Bindings bindings)
    : session_(session) {
  if (launch.is_task) {
    bind_task(design, program, launch, bindings);
  } else {
    bind_range(design, program, launch, bindings);
  }
  for (Json& described : description_) {
    if (launch.build_options != design.first_launch_options()) {
      described["build_options"] = build_options_for(design, session_.info(), &launch);
    }
  }
}

/// Sets a kernel argument, and returns its entry for launch.json.
Json BoundLaunch::set_argument(cl::Kernel& kernel, cl_uint position, const Argument& argument,
                               const Bindings& bindings) {
  const bool is_plain = argument.kind == Argument::Kind::buffer_or_int;
  if (is_plain && bindings.arrays.contains(argument.text)) {
    pass_array(session_.info(), kernel, position, argument.text, bindings.arrays.at(argument.text));
    return argument.text;
  }
  if (argument.kind == Argument::Kind::local) {
    const std::int64_t count = evaluate_within(argument.text, bindings.names, 0);
    // OpenCL refuses a size of zero.
    kernel.setArg(position, cl::Local(std::max<std::size_t>(count, 1) * size_of(argument.type)));
    return {{"type", name_of(argument.type)}, {"local", count}};
  }
  if (argument.kind == Argument::Kind::null) {
    kernel.setArg(position, sizeof(cl_mem), nullptr);
    return nullptr;
  }
  if (argument.kind == Argument::Kind::sampler) {
    const auto [normalized, addressing, filter] = sampler_named(argument.text);
    kernel.setArg(position,
                  samplers_.emplace_back(session_.context(), normalized, addressing, filter));
    return {{"sampler", argument.text}};
  }
  const Array scalar = scalar_for(argument, bindings);
  kernel.setArg(position, scalar.bytes().size(), scalar.bytes().data());
  const Json value = visit_elements(scalar, [](auto elements) {
    Json numbers = Json::array();
    for (const auto element : elements) {
      numbers.push_back(+element);
    }
    return numbers.size() == 1 ? numbers[0] : numbers;
  });
  return is_plain ? value : Json{{"type", name_of(argument.type)}, {"value", value}};
}

/// Creates a kernel and sets its arguments. Also returns their entries for launch.json.
std::pair<cl::Kernel, Json> BoundLaunch::kernel_for(const std::string& name,
                                                    const cl::Program& program,
                                                    const std::vector<Argument>& arguments,
                                                    const Bindings& bindings) {
  std::string place = "kernel " + name;
  try {
    cl::Kernel kernel(program, name.c_str());
    if (const cl_uint count = kernel.getInfo<CL_KERNEL_NUM_ARGS>(); count != arguments.size()) {
      refuse("it takes {} arguments, and design.json passes {}", count, arguments.size());
    }
    Json values = Json::array();
    for (const Argument& argument : arguments) {
      place = fmt::format("kernel {}, argument {} ({})", name, values.size() + 1, argument.text);
      values.push_back(set_argument(kernel, values.size(), argument, bindings));
    }
    return {kernel, values};
  } catch (const cl::Error& error) {
    refuse("kernel.cl and design.json disagree on {}: {}", place, describe(error));
  } catch (const Refusal& refusal) {
    refuse("{}: {}", place, refusal.what());
  }
}

void BoundLaunch::bind_range(const Design& design, const cl::Program& program, const Launch& launch,
                             Bindings& bindings) {
  Sizes group = group_of(session_, program, launch, bindings.names);
  const bool driver_chooses = group.empty();
  group.resize(launch.work_items.size(), 1);
  Sizes items;
  Sizes offset(group.size(), 0);
  for (std::size_t axis = 0; axis < group.size(); ++axis) {
    items.push_back(evaluate_within(
        fmt::format("round_up({}, {})", launch.work_items[axis], group[axis]), bindings.names, 0));
    offset[axis] =
        launch.offset.empty() ? 0 : evaluate_within(launch.offset[axis], bindings.names, 0);
  }
  const std::size_t groups = items[0] / group[0];
  bindings.names["group_count"] = static_cast<std::int64_t>(groups);
  const auto [kernel, arguments] = kernel_for(launch.kernel, program, launch.arguments, bindings);
  Json& described =
      description_.emplace_back(Json{{"kernel", launch.kernel},
                                     {"arguments", arguments},
                                     {"global", items},
                                     {"local", driver_chooses ? Json() : Json(group)}});
  if (!launch.offset.empty()) {
    described["offset"] = offset;
  }
  doubt_ = require_within_limits(session_, kernel, group);

  // An FPGA deals the work-groups of one launch to its replicas.
  const std::size_t parts =
      launch.may_cut && !design.is_for_fpga() ? parts_of(design, session_) : 1;
  // PoCL 3.1 loads one copy of a kernel for launches with an offset, one for those without, and
  // another for a launch larger than any before; it aborts at random if two copies run at once.
  // So all parts get an offset in the unused third dimension, and the first time they run in turn
  // from the last, which is the largest. With no dimension to spare, they always run in turn.
  if (parts > 1 && session_.info().is_pocl()) {
    in_turn_ = items.size() == 3;
    offset.resize(3, 0);
    offset[2] += in_turn_ ? 0 : 1;
    items.resize(3, 1);
    group.resize(3, 1);
  }
  group_size_ = driver_chooses ? cl::NullRange : range_of(group);
  const std::size_t first = offset[0];
  for (std::size_t part = 0; part < parts; ++part) {
    offset[0] = first + groups * part / parts * group[0];
    items[0] = first + groups * (part + 1) / parts * group[0] - offset[0];
    if (std::count(items.begin(), items.end(), 0) == 0) {
      parts_.push_back({kernel, range_of(offset), range_of(items)});
    }
  }
}

void BoundLaunch::bind_task(const Design& design, const cl::Program& program, const Launch& launch,
                            Bindings& bindings) {
  const bool is_written_out = launch.may_cut && design.target == "intel-fpga";
  for (std::int64_t part = 0; part < (launch.may_cut ? design.parts() : 1); ++part) {
    bindings.names["part"] = part;
    const std::string name =
        is_written_out ? fmt::format("{}_{}", launch.kernel, part) : launch.kernel;
    const auto [kernel, arguments] = kernel_for(name, program, launch.arguments, bindings);
    description_.push_back({{"kernel", name},
                            {"arguments", arguments},
                            {"global", Sizes{1}},
                            {"local", Sizes{1}},
                            {"part", part}});
    parts_.push_back({kernel, cl::NullRange, cl::NDRange(1)});
    require_within_limits(session_, kernel, {1});
  }
}

void BoundLaunch::set_buffer(cl_uint position, std::string_view name, const DeviceArray& array) {
  for (Part& part : parts_) {
    pass_array(session_.info(), part.kernel, position, name, array);
  }
}

std::vector<cl::Event> BoundLaunch::enqueue(const std::vector<cl::CommandQueue>& queues,
                                            const std::vector<cl::Event>& after) {
  std::vector<cl::Event> events(parts_.size());
  std::vector<cl::Event> awaited = after;
  const auto enqueue_part = [&](std::size_t index) {
    const Part& part = parts_[index];
    try {
      queues[index % queues.size()].enqueueNDRangeKernel(part.kernel, part.offset, part.work_items,
                                                         group_size_, &awaited, &events[index]);
    } catch (const cl::Error& error) {
      const bool refused =
          error.err() == CL_INVALID_WORK_GROUP_SIZE || error.err() == CL_OUT_OF_RESOURCES;
      if (refused && doubt_ && !has_run_) {
        throw Unsupported(fmt::format("{} for this kernel ({})", *doubt_, describe(error)));
      }
      throw;
    }
  };
  const bool in_turn = in_turn_ || (!has_run_ && session_.info().is_pocl());
  Crew* const crew = session_.crew();
  if (crew != nullptr && !in_turn && parts_.size() <= crew->size()) {
    crew->run(parts_.size(), enqueue_part);
    return events;
  }
  for (std::size_t index = events.size(); index-- > 0;) {
    enqueue_part(index);
    awaited = in_turn ? std::vector{events[index]} : awaited;
  }
  has_run_ = true;
  return events;
}

}  // namespace clsweep
