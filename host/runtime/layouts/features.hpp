// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "runtime/layouts/csr_pattern.hpp"
#include "runtime/layouts/layout.hpp"

namespace clsweep {

/// `unevenness` and `longest` are the deviation and the maximum of the rows' lengths, over the
/// mean. `empty` is the share of empty rows. `on_diagonals` and `adjacent` are the shares of
/// entries that continue a diagonal and that follow their left neighbour. `scatter` counts the
/// lines of x for each entry, and `distance` is the mean logarithm of an entry's distance from the
/// diagonal.
Json features_of(const CsrPattern& matrix);

/// Computes the features for `clsweep pick` from a matrix's row lengths and a sample of its rows.
/// The result is empty unless Ap and Aj are a valid CSR matrix with entries.
Json features_of(const Integers& dimensions, const Arrays& operands);

}  // namespace clsweep
