// SPDX-License-Identifier: BSD-3-Clause
#include "runtime/banks.hpp"

#include <algorithm>

#include "runtime/buffers.hpp"

namespace clsweep {
namespace {

using ArgumentSlot = std::pair<const Launch*, cl_uint>;

/// Finds the first kernel argument that is a plain name and that `is_wanted` accepts.
template <typename Predicate>
std::optional<ArgumentSlot> first_slot(const Design& design, Predicate is_wanted) {
  for (const Launch* launch : all_of_kind<Launch>(design.steps)) {
    for (cl_uint position = 0; position < launch->arguments.size(); ++position) {
      const Argument& argument = launch->arguments[position];
      if (argument.kind == Argument::Kind::buffer_or_int && is_wanted(argument.text)) {
        return ArgumentSlot(launch, position);
      }
    }
  }
  return std::nullopt;
}

bool are_swapped(const Design& design, const std::string& one, const std::string& other) {
  return std::ranges::any_of(all_of_kind<Repeat>(design.steps), [&](const Repeat* repeat) {
    return std::ranges::is_permutation(repeat->swapped, std::array{one, other});
  });
}

}  // namespace

void pass_array(const DeviceInfo& device, cl::Kernel& kernel, cl_uint position,
                std::string_view name, const DeviceArray& array) {
  try {
    kernel.setArg(position, array.image() != nullptr ? array.image : cl::Memory(array.buffer));
  } catch (const cl::Error& error) {
    rethrow_for_banks(device, error, name, array.bytes);
  }
}

void place_in_banks(const Session& session, const Design& design, const cl::Program& program,
                    const DeviceArrays& arrays) {
  if (!session.info().is_xrt()) {
    return;
  }
  for (const auto& entry : arrays) {
    const std::string& name = entry.first;
    std::optional<ArgumentSlot> slot =
        first_slot(design, [&](const auto& text) { return text == name; });
    if (!slot) {
      slot = first_slot(design, [&](const auto& text) { return are_swapped(design, name, text); });
    }
    if (!slot) {  // No kernel takes this array, so any bank will do.
      slot = first_slot(design, [&](const auto& text) { return arrays.contains(text); });
    }
    if (slot) {
      cl::Kernel kernel(program, slot->first->kernel.c_str());
      pass_array(session.info(), kernel, slot->second, name, entry.second);
    }
  }
}

}  // namespace clsweep
