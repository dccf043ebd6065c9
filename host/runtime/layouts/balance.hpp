// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>
#include <vector>

namespace clsweep {

/// Cuts a sequence of pieces into tasks of about equal cost, and returns each task's first piece
/// and then the number of pieces. Runtimes deal out work-items by count, so a costly piece is
/// followed by empty tasks. Beyond the first few, there is a task only for each `least_cost`.
std::vector<std::int32_t> balanced_tasks(const std::vector<std::int64_t>& costs,
                                         std::int64_t least_cost = 1);

/// The fewest SpMV entries in a task. For a smaller task, scheduling takes much of the time.
constexpr std::int64_t least_spmv_task = 8192;

}  // namespace clsweep
