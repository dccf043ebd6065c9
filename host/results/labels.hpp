// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string>
#include <vector>

#include "model/record.hpp"

namespace clsweep {

/// Gives the `input` column for problems of one name, from a record of each problem. A label is the
/// input's name, with as much of the recipe as tells the problems of one precision apart. Equal
/// labels then get the dimensions, or else a hash. A label is for people, and is never a key.
std::vector<std::string> labels_of(const std::vector<Record>& problems);

}  // namespace clsweep
