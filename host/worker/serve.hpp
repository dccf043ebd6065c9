// SPDX-License-Identifier: BSD-3-Clause
#pragma once

namespace clsweep {

/// Runs in a worker process, and answers the host's requests until the host has gone.
[[noreturn]] void serve();

}  // namespace clsweep
