// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "bench/contestant.hpp"
#include "model/design.hpp"
#include "runtime/session.hpp"

// Other libraries as contestants. They are loaded at run time, and only by a worker.
namespace clsweep {

std::vector<std::string> library_names();

/// The library's ways to do the operation on the device, if any. Refuses an unknown library.
std::vector<std::string> set_ups_of(const std::string& library, const std::string& operation,
                                    const DeviceInfo& device);

/// Chooses the libraries' settings, unless the user did. Call it before loading any.
void set_library_defaults();

/// Loads the library from `path`, a file or a folder. Without one it asks the loader, and then
/// looks in `folders`. Returns its `file` and `version`, or refuses.
Json find_library(const std::string& library, const fs::path& path,
                  const std::vector<fs::path>& folders);

/// Whether the library needs a context of its own on the device.
bool needs_start(const std::string& library, const DeviceInfo& device);

/// Makes that context, unless this process has it. Throws Unsupported with the reason.
void start_library(const LibrarySetUp& chosen, const DeviceInfo& device);

/// `session` may be null for a CUDA library, which has its own context.
std::unique_ptr<Contestant> contestant_for(const LibrarySetUp& chosen, const Case& problem,
                                           const DeviceInfo& device, const Session* session);

}  // namespace clsweep
