// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <string>

#include "arrays/array.hpp"
#include "sparse/csr.hpp"
#include "sparse/edge_list_header.hpp"
#include "sparse/text_reader.hpp"

namespace clsweep {

struct EdgeList {
  Csr matrix;
  std::string remark;  ///< what was assumed or left out, if anything
};

/// Reads the edges to the end of `text`, as an adjacency matrix whose indices are the nodes' ids.
EdgeList read_edge_list(TextReader& text, const GraphComments& comments, const EdgeColumns& columns,
                        ElementType precision);

}  // namespace clsweep
