// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "runtime/layouts/layout.hpp"

// Layouts of a CSR matrix. kernels/layouts.md describes the arrays of each.

namespace clsweep {

/// SELL-C-sigma: slices of rows of like length, stored step by step and padded to the longest.
Layout make_sell(const LayoutInput& input);

/// Blocks of rows whose entries are encoded, without padding, as their neighbourhood allows.
Layout make_packed(const LayoutInput& input);

/// Blocks of rows, as stretches of diagonals and as sorted pieces of rows, without padding.
Layout make_hybrid(const LayoutInput& input);

/// Tiles of entries in CSR order, one for each warp, with short columns that flag the rows' ends.
Layout make_flagged(const LayoutInput& input);

/// Slices of rows, each by diagonals, offsets or columns, and the long rows in pieces.
Layout make_sliced(const LayoutInput& input);

/// For FPGAs: a stream of 512-bit words for each memory channel, scheduled cycle by cycle.
Layout make_stream(const LayoutInput& input);

/// The same streams, for a kernel that moves x and y while it multiplies.
Layout make_dataflow(const LayoutInput& input);

/// Runs of whole rows of about equal cost.
Layout make_row_tasks(const LayoutInput& input);

/// Tiles of whole short rows; a row too long for one tile gets several.
Layout make_row_tiles(const LayoutInput& input);

/// Tiles that each hold the same number of entries plus row ends.
Layout make_merge_tiles(const LayoutInput& input);

}  // namespace clsweep
