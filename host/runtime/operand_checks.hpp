// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "runtime/bound_launch.hpp"
#include "runtime/open_design.hpp"

namespace clsweep {

using Buffers = std::map<std::string, cl::Buffer>;

/// Refuses the arguments of a caller that would lead a design's kernels out of their arrays.
class OperandChecks {
 public:
  /// Checks the sizes and the operands that stay fixed. Throws Unsupported if the design does not
  /// suit them.
  OperandChecks(const OpenDesign& open, Integers dimensions, const Arrays& fixed);

  const Integers& dimensions() const { return dimensions_; }

  /// The number of elements of each operand. A scalar has no count.
  const std::map<std::string, std::size_t>& counts() const { return counts_; }

  bool is_fixed(const std::string& name) const { return fixed_.contains(name); }

  void check(const Operand& operand, const Array& array) const;
  void check_is_like_fixed(const std::string& name, const Array& array) const;
  void check_call(const Arrays& given) const;

  /// Checks a call's buffers, and gives each the size of its operand.
  DeviceArrays arrays_of(const Session& session, const Buffers& given) const;

 private:
  void check_names(const Arrays& fixed) const;
  void check_fixed(const Arrays& fixed) const;
  void check_by_value(const std::string& name, const Array& array) const;
  void check_is_not_fixed(const Operand& operand) const;

  const OpenDesign& open_;
  Integers dimensions_;
  std::map<std::string, std::size_t> counts_;
  std::map<std::string, std::pair<ElementType, std::size_t>> fixed_;
};

}  // namespace clsweep
