// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "sparse/text_reader.hpp"

namespace clsweep {

/// What the # comments above an edge list say, such as SNAP's "# Nodes: 4 Edges: 5".
struct GraphComments {
  std::optional<bool> undirected;
  std::optional<std::int64_t> nodes;
  std::optional<std::int64_t> edges;
  std::string last;  ///< in lower case; it may name the columns

  bool describe_a_graph() const { return undirected || nodes || edges; }
};

/// Consumes the # comments at the top, which scripts put above any format.
GraphComments read_top_comments(TextReader& text);

enum class ThirdColumn { unnamed, weight, time };

/// How the lines of an edge list are laid out.
struct EdgeColumns {
  char separator = ' ';
  std::size_t count = 2;   ///< the two nodes, then a weight or a time, then a time
  bool has_names = false;  ///< on a first line that is no comment
  ThirdColumn third = ThirdColumn::unnamed;
};

/// Nothing, unless `head` starts with two to four numbers on a line, perhaps below their names.
std::optional<EdgeColumns> edge_columns_in(std::string_view head, const GraphComments& comments);

}  // namespace clsweep
