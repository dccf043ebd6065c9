// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <set>

#include "model/design.hpp"
#include "model/interface.hpp"
#include "runtime/buffers.hpp"
#include "runtime/programs.hpp"

namespace clsweep {

/// A design that is built for a program's device, and the operands that it takes.
struct OpenDesign {
  /// Refuses a design that does not build, and throws Unsupported if the device cannot run it.
  OpenDesign(const Session& session, const fs::path& folder);

  /// Builds an open design for another session, even if its folder has gone meanwhile.
  OpenDesign(const Session& session, OpenDesign like);

  /// Whether the design uses a size or a scalar of this name.
  bool takes(const std::string& name) const;

  /// Lists the operands that are passed by value, with the type of their elements.
  std::map<std::string, ElementType> value_types() const;

  /// Finds an operand, and refuses an unknown name.
  const Operand& operand(const std::string& name) const;

  /// Counts an operand's elements at these sizes. Refuses a user's operation that neither states
  /// its `lengths` nor was exported for these sizes.
  std::size_t count_of(const Operand& operand, const Integers& dimensions) const;

  Design design;
  Programs programs;
  Interface interface;
  bool is_built_in;  ///< Whether all operands have axes, as in a built-in operation.
  Integers exported_dimensions;
  /// The elements of each buffer, and of each vector or struct by value.
  Integers exported_counts;
  std::map<std::string, std::string> exported_structs;  ///< See Case::structs.
};

/// Lists the arguments that are bare names, to which neither the design nor the host gives a value.
std::set<std::string> plain_arguments_of(const Design& design);

/// Lists the kernels' parameters for model/parameters.hpp. The build needs `parameters_option`.
Json parameters_in(cl::Program program);
inline constexpr const char* parameters_option = " -cl-kernel-arg-info";

}  // namespace clsweep
