// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "runtime/layouts/layout.hpp"

// Layouts that sort scattered terms by their output, so that every output has one writer. The first
// operand holds each term's output, and the parameter `outputs` counts the outputs. Each further
// operand NAME is sorted likewise into sorted_NAME. kernels/layouts.md describes the arrays.

namespace clsweep {

/// Sorts edges by output, and cuts them into pieces of at most `longest` edges.
Layout make_edge_pieces(const LayoutInput& input);

/// Cuts the rows of a CSR matrix into pieces of at most `longest` entries.
Layout make_row_pieces(const LayoutInput& input);

/// Transposes the pattern of a square CSR matrix, which lists each vertex's incoming edges.
Layout make_transposed(const LayoutInput& input);

/// Sorts the terms of a table into a group for each output.
Layout make_term_groups(const LayoutInput& input);

/// Marks each pair of a plane of W and a column of A that a term of sasaw multiplies.
Layout make_term_cells(const LayoutInput& input);

/// Orders the terms of hpe's polynomial, so that neighbours take their factors from the same blocks
/// of `block` variables.
Layout make_monomials(const LayoutInput& input);

}  // namespace clsweep
