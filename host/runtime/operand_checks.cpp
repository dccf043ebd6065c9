// SPDX-License-Identifier: BSD-3-Clause
#include "runtime/operand_checks.hpp"

#include "support/text.hpp"

namespace clsweep {
namespace {

bool overlap(std::string_view one, std::string_view other) {
  return !one.empty() && !other.empty() && std::less()(one.begin(), other.end()) &&
         std::less()(other.begin(), one.end());
}

/// Refuses an output that shares memory with another operand, since kernels use `restrict`.
template <typename Map, typename Overlap>
void refuse_aliases(const OpenDesign& open, const Map& given, Overlap share_memory) {
  for (const auto& [name, memory] : given) {
    for (const auto& [other, its_memory] : given) {
      if (other != name && open.operand(name).is_written() && share_memory(memory, its_memory)) {
        refuse("found {} in the memory of {}, expected an output to have its own", name, other);
      }
    }
  }
}

}  // namespace

OperandChecks::OperandChecks(const OpenDesign& open, Integers dimensions, const Arrays& fixed)
    : open_(open), dimensions_(std::move(dimensions)) {
  dimensions_.insert(open.exported_dimensions.begin(), open.exported_dimensions.end());
  check_names(fixed);
  for (const Operand& operand : open.interface) {
    counts_[operand.name] = open.count_of(operand, dimensions_);
  }
  check_fixed(fixed);
  if (const auto reason = unsuitability(open.design, dimensions_, fixed)) {
    throw Unsupported(*reason);
  }
  for (const auto& [name, array] : fixed) {
    fixed_[name] = {array.type(), array.size()};
  }
}

void OperandChecks::check_call(const Arrays& given) const {
  for (const auto& [name, array] : given) {
    const Operand& operand = open_.operand(name);
    check_is_not_fixed(operand);
    check(operand, array);
  }
  refuse_aliases(open_, given, [](const Array& one, const Array& other) {
    return overlap(one.bytes(), other.bytes());
  });
}

void OperandChecks::check_names(const Arrays& fixed) const {
  const auto is_operand = [&](const std::string& name) {
    return std::ranges::count(open_.interface, name, &Operand::name) > 0;
  };
  for (const auto& [name, size] : dimensions_) {
    if (!open_.takes(name)) {
      refuse("found the size {}, which the design does not take", name);
    }
    if (open_.is_built_in && size < 0) {
      refuse("found {} = {}, expected 0 or more", name, size);
    }
  }
  for (const auto& [name, array] : fixed) {
    if (dimensions_.contains(name)) {
      refuse("found {} among the operands or as a real number, expected a whole size", name);
    }
    if (!is_operand(name) && !open_.takes(name)) {
      refuse("found {}, which the design does not take", name);
    }
  }
  std::set<std::string> needed;
  if (open_.is_built_in) {
    for (const Operand& operand : open_.interface) {
      std::ranges::copy_if(operand.axes, std::inserter(needed, needed.end()), is_name);
    }
  } else {
    needed = plain_arguments_of(open_.design);
  }
  for (const std::string& name : needed) {
    if (!dimensions_.contains(name) && !fixed.contains(name) && !is_operand(name)) {
      refuse("found no {}, expected it among the sizes and scalars", name);
    }
    if (dimensions_.contains(name) && open_.exported_counts.contains(name)) {
      refuse("found one number as {}, expected {}", name, open_.exported_counts.at(name));
    }
  }
}

void OperandChecks::check(const Operand& operand, const Array& array) const {
  if (operand.type && array.type() != operand.type) {
    refuse("found {} in {}, expected {}", name_of(array.type()), operand.name,
           name_of(operand.type.value_or(ElementType::none)));
  }
  if (const std::size_t count = counts_.at(operand.name); array.size() != count) {
    refuse("found {} elements in {}, expected {}", array.size(), operand.name, count);
  }
  if (!operand.range.empty()) {
    check_structure(operand, array, dimensions_);
  }
}

void OperandChecks::check_fixed(const Arrays& fixed) const {
  for (const auto& [name, array] : fixed) {
    if (!open_.is_built_in && !counts_.contains(name)) {
      check_by_value(name, array);
      continue;
    }
    const Operand& operand = open_.operand(name);
    if (open_.is_built_in && operand.is_written()) {
      refuse("found the output {} among the fixed operands, expected it with each call", name);
    }
    check(operand, array);
  }
  for (const Operand& operand : open_.interface) {
    if (operand.is_always_fixed() && !fixed.contains(operand.name)) {
      refuse("found no {}, expected it among the fixed operands", operand.name);
    }
  }
}

/// No driver need check the size of a struct, so the export must tell it.
void OperandChecks::check_by_value(const std::string& name, const Array& array) const {
  const auto exported = open_.exported_counts.find(name);
  const std::size_t count = exported != open_.exported_counts.end() ? exported->second : 1;
  if (array.size() != count) {
    refuse("found {} elements in {}, expected {}{}", array.size(), name, count,
           open_.exported_counts.empty() ? "; a vector or a struct needs an exported design" : "");
  }
}

void OperandChecks::check_is_not_fixed(const Operand& operand) const {
  if (fixed_.contains(operand.name)) {
    refuse("found {} in a call, and it is fixed; update it, or bind anew", operand.name);
  }
}

void OperandChecks::check_is_like_fixed(const std::string& name, const Array& array) const {
  const auto known = fixed_.find(name);
  if (known == fixed_.end()) {
    refuse("found {}, expected one of the fixed operands: {}", name, list_keys(fixed_));
  }
  if (const auto [type, count] = known->second; array.type() != type || array.size() != count) {
    refuse("found {} of {} in {}, expected {} of {}", array.size(), name_of(array.type()), name,
           count, name_of(type));
  }
  if (counts_.contains(name) && open_.operand(name).is_structure()) {
    refuse("found the indices {}, expected values; bind anew for another structure", name);
  }
}

DeviceArrays OperandChecks::arrays_of(const Session& session, const Buffers& given) const {
  DeviceArrays arrays;
  for (const auto& [name, buffer] : given) {
    const Operand& operand = open_.operand(name);
    check_is_not_fixed(operand);
    const std::size_t count = counts_.at(name);
    if (buffer() == nullptr && count == 0) {  // OpenCL has no empty buffer.
      arrays[name] = {new_buffer(session, name, 0), 0};
      continue;
    }
    if (buffer() == nullptr || buffer.getInfo<CL_MEM_CONTEXT>() != session.context()) {
      refuse("found {} null or in another context, expected a buffer in the queue's", name);
    }
    const std::size_t found = buffer.getInfo<CL_MEM_SIZE>();
    const std::size_t bytes = operand.type ? count * size_of(*operand.type) : found;
    if (found < bytes) {
      refuse("found {} bytes in {}, expected at least {}", found, name, bytes);
    }
    if (operand.is_written() && (buffer.getInfo<CL_MEM_FLAGS>() & CL_MEM_READ_ONLY) != 0) {
      refuse("found {} in a buffer that is read-only, expected one that kernels may write", name);
    }
    arrays[name] = {buffer, bytes};
  }
  for (const Operand& operand : open_.interface) {
    if (!arrays.contains(operand.name) && !fixed_.contains(operand.name)) {
      refuse("found no {}, expected it in the call or among the fixed operands", operand.name);
    }
  }
  refuse_aliases(open_, given, [](const cl::Buffer& one, const cl::Buffer& other) {
    return one() != nullptr && one == other;
  });
  return arrays;
}

}  // namespace clsweep
