// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <set>

#include "model/design.hpp"
#include "model/interface.hpp"
#include "runtime/buffers.hpp"

namespace clsweep {

/// A design that is built for a program's device, and the operands that it takes.
// NOLINTNEXTLINE(bugprone-exception-escape): releasing a program may throw.
struct OpenDesign {
  /// Refuses a design that does not build, and throws Unsupported if the device cannot run it.
  OpenDesign(const Session& session, const fs::path& folder);

  /// Whether a size or a scalar of that name means anything to it.
  bool takes(const std::string& name) const;

  /// Refuses an unknown name.
  const Operand& operand(const std::string& name) const;

  /// Its elements at these sizes. A user's own operation must state its `lengths`, or else have
  /// the sizes for which it was exported; otherwise this refuses.
  std::size_t count_of(const Operand& operand, const Integers& dimensions) const;

  Design design;
  cl::Program program;
  Interface interface;
  bool takes_unaligned_inputs;
  bool is_built_in = false;
  Integers exported_dimensions;
  Integers exported_counts;
};

/// The arguments that are bare names, and that neither the design nor the host gives a value.
std::set<std::string> plain_arguments_of(const Design& design);

/// As model/parameters.hpp takes them. The program must be built with `parameters_option`.
Json parameters_in(cl::Program program);
inline constexpr const char* parameters_option = " -cl-kernel-arg-info";

}  // namespace clsweep
