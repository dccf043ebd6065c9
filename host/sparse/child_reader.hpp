// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <functional>
#include <string>

#include "sparse/csr.hpp"

namespace clsweep {

/// Calls `read` in a child process, and returns its matrix or throws its refusal. If the child
/// crashes or uses up its time, `file` is refused as damaged.
Csr read_in_child(const std::string& file, const std::function<Csr()>& read);

/// Gives the child more processor time than the few seconds that it starts with.
void extend_child_time(std::int64_t seconds);

}  // namespace clsweep
