// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "model/record.hpp"
#include "results/ranks.hpp"

namespace clsweep {

/// Turns a stored record of any schema into a Record.
Record upgrade(Json stored);

Final upgrade_final(const Json& stored);

}  // namespace clsweep
