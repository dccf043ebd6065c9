// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <optional>
#include <string>

#include "model/case.hpp"
#include "model/design.hpp"
#include "model/interface.hpp"

// Compares a kernel's parameters, as the driver reports them, with a design's arguments.
// `parameters` has a list for each kernel, of objects with the keys `name`, `type`, `local` and
// `const`. It is empty if the driver reports no parameters.

namespace clsweep {

/// Names an argument with which the kernel cannot work, such as an `int` for a `float`.
std::optional<std::string> unfit_argument(const Design& design, const Case& test_case,
                                          const Json& parameters);

/// Names a buffer whose element type is not the kernel's. That may be intended, so it only warns.
std::optional<std::string> doubtful_buffer(const Design& design, const Case& test_case,
                                           const Json& parameters);

/// Lists the buffers that a design's kernels take, other than scratch. Their lengths are unknown.
Interface declared_interface(const Design& design, const Json& parameters);

}  // namespace clsweep
