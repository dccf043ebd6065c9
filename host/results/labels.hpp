// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string>
#include <vector>

#include "model/json.hpp"

namespace clsweep {

/// The `input` column for the problems of one family, given a record of each. It is the input's
/// name, with as much of the recipe as tells the problems of one precision apart. Where recipes do
/// not, the dimensions do, or else a hash. A label is for people, and is never a key.
std::vector<std::string> labels_of(const std::vector<Json>& problems);

}  // namespace clsweep
