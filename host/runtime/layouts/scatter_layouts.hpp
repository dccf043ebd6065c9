// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "runtime/layouts/layout.hpp"

// Layouts that sort what is scattered by the output that it lands in, so that every output has one
// writer. The first operand holds those outputs, and `outputs` is their number. Each further
// operand NAME comes in the same order as sorted_NAME. kernels/layouts.md describes the arrays.

namespace clsweep {

/// Edges, in pieces of at most `longest`.
Layout make_edge_pieces(const LayoutInput& input);

/// The same pieces of a CSR matrix, whose entries are sorted by row already.
Layout make_row_pieces(const LayoutInput& input);

/// The pattern of a square CSR matrix by columns: for each vertex of a graph, who points to it.
Layout make_transposed(const LayoutInput& input);

/// The terms of a table, in a group for each output.
Layout make_term_groups(const LayoutInput& input);

/// For each plane of W and each column of A in sasaw, whether a term multiplies the two.
Layout make_term_cells(const LayoutInput& input);

/// The terms of hpe's polynomial, ordered so that neighbours take their factors from the same
/// blocks of `block` variables.
Layout make_monomials(const LayoutInput& input);

}  // namespace clsweep
