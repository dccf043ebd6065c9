// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/edge_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sparse/fields.hpp"
#include "sparse/limits.hpp"
#include "sparse/stored_forms.hpp"
#include "sparse/undirected.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"
#include "support/memory.hpp"

namespace clsweep {
namespace {

/// Seconds since 1970 have passed this since 1973, and few weights do.
bool is_unix_time(double value) {
  return value >= 1e8 && value == std::trunc(value);
}

constexpr std::string_view size_line_advice =
    "the first line looks like a size line: add the %%MatrixMarket banner, or for an edge list "
    "remove that line or put '# Directed graph' above it";

class EdgeListParser {
 public:
  EdgeListParser(TextReader& text, const GraphComments& comments, const EdgeColumns& columns,
                 ElementType precision)
      : text_(text), comments_(comments), columns_(columns), precision_(precision) {}

  EdgeList graph() {
    read_edges();
    require_no_size_line();
    require_no_square_table();
    require_declared_edges();
    const std::int64_t nodes = std::max(node_count(), comments_.nodes.value_or(0));
    if (nodes > max_index) {
      refuse("{}: found {} nodes, expected at most {} (the limit of 32-bit indices)", text_.name(),
             nodes, max_index);
    }
    require_room(nodes);
    std::vector<Triplets> blocks = entries_.take();
    if (has(EdgeColumn::weight_or_time) && !weighted()) {
      for (Triplets& block : blocks) {
        std::for_each(block.begin(), block.end(), [](Triplet& edge) { edge.value = 1; });
      }
    }
    const auto order = static_cast<std::int32_t>(nodes);
    Csr matrix = assemble_blocks(order, order, std::move(blocks));
    require_fitting_sums(text_.name(), matrix, precision_, 0);
    if (undirected()) {
      matrix = in_both_directions(text_.name(), std::move(matrix), weighted());
    }
    return {std::move(matrix), remark(nodes)};
  }

 private:
  bool undirected() const { return comments_.undirected.value_or(false); }
  bool described() const { return comments_.describe_a_graph() || columns_.has_names; }

  bool has(EdgeColumn role) const {
    return std::find(columns_.roles.begin(), columns_.roles.end(), role) != columns_.roles.end();
  }

  bool weighted() const {
    return has(EdgeColumn::weight) || (has(EdgeColumn::weight_or_time) && !all_times_);
  }

  std::int64_t node_count() const {
    return edges_ == 0 ? 0 : std::max({first_.row, first_.col, later_row_, later_col_}) + 1;
  }

  /// No header gives the size, so it is checked as the edges arrive.
  void require_room(std::int64_t nodes) const {
    const std::int64_t entries = undirected() ? 2 * edges_ : edges_;
    require_32_bit_count(text_.name(), edges_);
    if (bytes_to_read(nodes, entries) > free_bytes_) {
      require_capacity(text_.name(), nodes, entries);
    }
  }

  void read_edges() {
    text_.peek_word();
    line_ = text_.line();
    if (comments_.edges) {
      require_capacity(text_.name(), 0, *comments_.edges);
    }
    if (columns_.has_names) {
      text_.filled_line();
      ++line_;
    }
    try {
      for (std::string lines; text_.take_lines(lines); require_room(node_count())) {
        if (columns_.separator != ' ' || lines.find('"') != std::string::npos) {
          const auto separates = [&](char c) { return c == columns_.separator || c == '"'; };
          std::replace_if(lines.begin(), lines.end(), separates, ' ');
        }
        for (Fields fields(lines); !fields.at_end(); ++line_) {
          if (!fields.at_line_end()) {
            add(parse_edge(fields));
          }
          fields.finish_line(all_columns_);
        }
      }
    } catch (const Mismatch& mismatch) {
      // The second line has fewer fields than the first, or more.
      const bool after_sizes = mismatch.found == "the end of the line"
                                   ? edges_ == 1
                                   : edges_ == 2 && mismatch.expected.starts_with("the end");
      const std::string_view guess =
          after_sizes ? size_line_advice : "the file is read as an edge list";
      text_.fail_at(
          line_, mismatch.found,
          described() ? mismatch.expected : fmt::format("{} ({})", mismatch.expected, guess));
    }
  }

  static std::int32_t node(Fields& fields) {
    const Fields before = fields;
    try {
      return fields.whole_number({"a node id", 0, max_index - 1});
    } catch (Mismatch& mismatch) {
      if (parse_number(Fields(before).word()).value_or(0) >= max_index) {
        mismatch.expected += ", the limit of 32-bit indices; number the nodes from 0";
      }
      throw;
    }
  }

  Triplet parse_edge(Fields& fields) {
    Triplet edge{0, 0, 1};
    for (const EdgeColumn role : columns_.roles) {
      if (role == EdgeColumn::source) {
        edge.row = node(fields);
      } else if (role == EdgeColumn::target) {
        edge.col = node(fields);
      } else if (role != EdgeColumn::unused) {
        edge.value = fields.value(precision_);
        all_times_ = all_times_ && is_unix_time(edge.value);
      } else if (fields.word().empty()) {
        throw Mismatch{"the end of the line", all_columns_};
      }
    }
    return edge;
  }

  void add(const Triplet& edge) {
    if (edges_++ == 0) {
      first_ = edge;
    } else {
      later_row_ = std::max(later_row_, edge.row);
      later_col_ = std::max(later_col_, edge.col);
    }
    entries_.add(edge);
  }

  /// "ROWS COLUMNS ENTRIES" or "NODES EDGES" would pass for an edge, and give a wrong matrix.
  void require_no_size_line() const {
    const bool bounds_the_rest = columns_.roles.size() == 3 && weighted() &&
                                 first_.row >= later_row_ && first_.col >= later_col_ &&
                                 first_.value >= 1 && first_.value == std::trunc(first_.value);
    const bool counts_the_rest = columns_.roles.size() == 2 && first_.col == edges_ - 1 &&
                                 first_.row >= std::max(later_row_, later_col_);
    if (!described() && edges_ > 1 && (bounds_the_rest || counts_the_rest)) {
      refuse("{}: found a list of entries with no banner, expected a known format ({})",
             text_.name(), size_line_advice);
    }
  }

  /// A small dense matrix of whole numbers would pass for as many edges as it has rows.
  void require_no_square_table() const {
    if (!described() && edges_ > 2 && edges_ == std::ssize(columns_.roles)) {
      refuse(
          "{}: found a square table of numbers, expected a known format (save a matrix with "
          "numpy.save, or for an edge list put '# Directed graph' above it)",
          text_.name());
    }
  }

  void require_declared_edges() const {
    if (edges_ < comments_.edges.value_or(0)) {
      refuse(
          "{}: found the end of the file after {} edges, expected the {} that its comment states",
          text_.name(), edges_, *comments_.edges);
    }
  }

  std::string remark(std::int64_t nodes) const {
    std::vector<std::string> parts;
    if (!comments_.undirected) {
      parts.emplace_back("no comment says '# Undirected graph', so the edges are directed");
    }
    // pandas writes this above columns that have no names.
    if (!described() && columns_.separator == ',' && first_.row == 0 && first_.col == 1) {
      parts.emplace_back("the first line counts as an edge, not as names");
    }
    for (std::size_t column = 1; const EdgeColumn role : columns_.roles) {
      if (role == EdgeColumn::weight_or_time) {
        parts.push_back(
            fmt::format("column {} {}", column,
                        weighted() ? "gives the weights" : "holds times and is left out"));
      } else if (role == EdgeColumn::unused) {
        parts.push_back(fmt::format("column {} is left out", column));
      }
      ++column;
    }
    // Some undirected files list both directions and count them as one edge.
    if (comments_.edges && edges_ > *comments_.edges * (undirected() ? 2 : 1)) {
      parts.push_back(fmt::format("its comment states only {} edges", *comments_.edges));
    }
    return parts.empty() ? ""
                         : fmt::format("{}: read as {} edges between the nodes 0 to {}; {}",
                                       text_.name(), edges_, nodes - 1, fmt::join(parts, "; "));
  }

  TextReader& text_;
  const GraphComments& comments_;
  const EdgeColumns& columns_;
  ElementType precision_;
  std::string all_columns_ = fmt::format("{} columns, as on the first line", columns_.roles.size());
  std::uint64_t free_bytes_ = free_memory_bytes();
  TripletBlocks entries_;
  std::int64_t edges_ = 0;
  std::int64_t line_ = 0;
  Triplet first_;
  std::int32_t later_row_ = 0;  ///< the largest after the first edge
  std::int32_t later_col_ = 0;
  bool all_times_ = true;
};

}  // namespace

EdgeList read_edge_list(TextReader& text, const GraphComments& comments, const EdgeColumns& columns,
                        ElementType precision) {
  return EdgeListParser(text, comments, columns, precision).graph();
}

}  // namespace clsweep
