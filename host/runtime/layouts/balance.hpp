// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>
#include <vector>

namespace clsweep {

/// Cuts a sequence of pieces into tasks of about equal cost, and returns each task's first piece
/// and then the number of pieces. Runtimes deal out work-items by count, so a costly piece is
/// followed by empty tasks.
std::vector<std::int32_t> balanced_tasks(const std::vector<std::int64_t>& costs);

}  // namespace clsweep
