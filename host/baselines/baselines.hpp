// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "bench/contestant.hpp"
#include "model/design.hpp"
#include "runtime/session.hpp"

// Baselines are other libraries that compete with designs. Only a worker loads them, at run time.
namespace clsweep {

std::vector<std::string> library_names();

/// Lists the library's ways to do the operation on the device. Refuses an unknown library.
std::vector<std::string> set_ups_of(const std::string& library, const std::string& operation,
                                    const DeviceInfo& device);

/// Sets the libraries' environment variables, unless the user did. Call it before any is loaded.
void set_library_defaults();

/// Loads the library from `path`, a file or a folder. With an empty path, asks the loader and then
/// looks in `folders`. Returns the library's `file` and `version`, or refuses.
LibrarySetUp find_library(const std::string& library, const fs::path& path,
                          const std::vector<fs::path>& folders);

/// Returns whether the library needs a context of its own on the device.
bool needs_start(const std::string& library, const DeviceInfo& device);

/// Makes the library's context, unless this process has it. Throws Unsupported with the reason.
void start_library(const LibrarySetUp& chosen, const DeviceInfo& device);

/// `session` may be null for a CUDA library, which has its own context.
std::unique_ptr<Contestant> contestant_for(const LibrarySetUp& chosen, const Case& test_case,
                                           const DeviceInfo& device, const Session* session);

}  // namespace clsweep
