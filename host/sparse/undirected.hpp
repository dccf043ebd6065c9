// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <string_view>

#include "sparse/csr.hpp"

namespace clsweep {

/// The symmetric matrix of an undirected graph, whose file may list an edge in one direction or in
/// both. Both must then have the same weight. Without weights, the larger count of repeats holds.
Csr in_both_directions(std::string_view file, Csr listed, bool weighted);

}  // namespace clsweep
