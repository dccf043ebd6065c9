// SPDX-License-Identifier: BSD-3-Clause
// The bands of a matrix with constant diagonals, or of a symmetric matrix, share their values.
#pragma once

#include "runtime/layouts/hybrid_bands.hpp"

namespace clsweep {

/// The dimension `band_form` says where the kernel finds the values of a band.
enum class BandForm { own, constant, mirrored };

/// Chooses the form that stores the fewest values, and gives the layout that form's
/// `diagonal_values` and `diagonal_starts`. kernels/layouts.md describes them.
BandForm share_diagonals(const LayoutInput& input, const CsrPattern& matrix,
                         const std::vector<BlockBands>& blocks, Layout& layout);

}  // namespace clsweep
