// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "model/record.hpp"

namespace clsweep {

/// Turns a stored record of any schema into a Record.
Record upgrade(Json stored);

}  // namespace clsweep
