// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <optional>
#include <string>

#include "model/case.hpp"
#include "model/design.hpp"
#include "model/interface.hpp"

// A kernel's parameters as its driver reports them, against the arguments that a design passes.
// `parameters` has a list for each kernel, of objects with a `name`, a `type` and whether it is
// `local` and `const`. It is empty if the driver does not tell.

namespace clsweep {

/// Names an argument with which the kernel cannot work, such as an `int` for a `float`.
std::optional<std::string> unfit_argument(const Design& design, const Case& problem,
                                          const Json& parameters);

/// Names a buffer whose elements are of another type than the kernel's. That may be meant, so it
/// stops nothing.
std::optional<std::string> doubtful_buffer(const Design& design, const Case& problem,
                                           const Json& parameters);

/// The buffers that a design's kernels take, other than scratch. Their lengths are unknown.
Interface declared_interface(const Design& design, const Json& parameters);

}  // namespace clsweep
