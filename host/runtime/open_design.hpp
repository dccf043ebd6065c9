// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "model/design.hpp"
#include "model/interface.hpp"
#include "runtime/session.hpp"

namespace clsweep {

/// A design that is built for a program's device, and the operands that it takes.
// NOLINTNEXTLINE(bugprone-exception-escape): releasing a program may throw.
struct OpenDesign {
  /// Refuses a design that does not build, and throws Unsupported if the device cannot run it.
  OpenDesign(const Session& session, const fs::path& folder);

  /// Refuses an unknown name.
  const Operand& operand(const std::string& name) const;

  /// Its elements at these sizes. Unknown for a user's own operation, except at the sizes for
  /// which it was exported.
  std::optional<std::size_t> count_of(const Operand& operand, const Integers& dimensions) const;

  Design design;
  cl::Program program;
  Interface interface;
  bool is_built_in = false;
  Integers exported_dimensions;
  Integers exported_counts;
};

/// As model/parameters.hpp takes them. The program must be built with `parameters_option`.
Json parameters_in(cl::Program program);
inline constexpr const char* parameters_option = " -cl-kernel-arg-info";

}  // namespace clsweep
