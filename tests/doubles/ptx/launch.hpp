// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "warp.hpp"

namespace ptx {

using Extents = std::array<std::size_t, 3>;

/// A parameter's value, or else the memory that it points to.
struct Argument {
  std::vector<std::uint8_t> value;
  std::span<std::uint8_t> buffer;
  std::size_t shared_bytes = 0;
};

struct Launch {
  Extents offset{0, 0, 0};  ///< The kernel finds it in %envreg3 to %envreg5.
  Extents groups{1, 1, 1};
  Extents group_size{1, 1, 1};
  std::vector<Argument> arguments;
  std::function<void(const std::uint8_t*)> on_global_load;
};

/// Runs one work-group after the other, and in each one warp after the other from barrier to
/// barrier, so a kernel cannot rely on warps that keep pace. Registers and shared memory start as
/// NaN. Throws a Fault that names the instruction.
void run(const Kernel& kernel, const Launch& launch);

}  // namespace ptx
