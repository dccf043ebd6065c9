// SPDX-License-Identifier: BSD-3-Clause
// What a captured program leaves for scripts/clsweep/drafting/capture, in `Order`'s folder:
//   log             a line of JSON for each launch that was timed, recorded or refused
//   KEY/launch.json one launch, with its source.cl, and N.before and N.after for each memory
#pragma once

#include <filesystem>
#include <functional>

#include "capture/arguments.hpp"

namespace clsweep::capture {

/// What `clsweep capture` asks for, in the variable CLSWEEP_CAPTURE.
struct Order {
  std::filesystem::path folder;
  std::string kernel;  ///< Without a name, every launch is only timed.
  std::uint64_t skip = 0;
  std::uint64_t most_launches = 0;
  std::uint64_t most_bytes = 0;
};

/// Returns null if this process has no order.
const Order* order();

/// Formats a value even if a program's strings are not UTF-8.
std::string text_of(const Json& value);

/// Adds a line to the log, which all of the program's threads and processes share.
void log(const Json& entry);

/// Records a launch, unless a launch of the same sizes is on record. Calls `launch` at most once,
/// between reading the memory and reading it again. `launch` gives null if the driver refuses.
void record(const Driver& cl, const Enqueuing& enqueuing, const Settings& settings,
            const std::function<cl_event()>& launch);

}  // namespace clsweep::capture
