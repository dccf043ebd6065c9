// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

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

/// A column that no name explains holds either weights or times, as its values will show.
enum class EdgeColumn { source, target, weight, weight_or_time, unused };

/// How the lines of an edge list are laid out.
struct EdgeColumns {
  char separator = ' ';
  bool has_names = false;  ///< on a first line that is no comment
  std::vector<EdgeColumn> roles{EdgeColumn::source, EdgeColumn::target};
};

/// Nothing, unless the comments or the columns' names announce edges, or `head` starts with two to
/// four numbers on a line.
std::optional<EdgeColumns> edge_columns_in(std::string_view head, const GraphComments& comments);

}  // namespace clsweep
