// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sparse/assemble.hpp"

namespace clsweep {

enum class Symmetry { general, symmetric, skew };

/// The entries that a symmetry implies on the other side of the diagonal.
Triplets mirror_images(const Triplets& entries, Symmetry symmetry);

/// The first entry below the diagonal whose position is also given above it. An entry of a
/// symmetric matrix may be on either side, but an entry on both sides would be doubled.
std::optional<Triplet> first_mirrored_pair(const std::vector<std::span<const Triplet>>& blocks);

}  // namespace clsweep
