// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/edge_list_header.hpp"

#include <algorithm>
#include <charconv>

#include "sparse/fields.hpp"
#include "sparse/words.hpp"
#include "support/text.hpp"

namespace clsweep {
namespace {

std::optional<std::int64_t> count_after(std::string_view label, const Words& words) {
  const auto found = std::find(words.begin(), words.end(), label);
  if (words.end() - found < 2) {
    return std::nullopt;
  }
  std::string digits(*(found + 1));
  std::erase(digits, ',');
  std::int64_t count = 0;
  const auto result = std::from_chars(digits.data(), digits.data() + digits.size(), count);
  return all_digits(digits) && result.ec == std::errc() ? std::optional(count) : std::nullopt;
}

/// Only the first separator counts, so that a decimal comma in a weight is not taken for one.
char separator_in(std::string_view line) {
  const std::size_t next = line.find_first_not_of(" \t", line.find_first_of(" \t,;"));
  return next != std::string_view::npos && (line[next] == ',' || line[next] == ';') ? line[next]
                                                                                    : ' ';
}

Words cells_in(std::string_view line, char separator) {
  return words_of(line.substr(0, line.find_first_of("#%")),
                  std::string(white_space) + '"' + separator);
}

bool mentions(std::string_view name, std::initializer_list<std::string_view> parts) {
  return std::any_of(parts.begin(), parts.end(),
                     [&](std::string_view part) { return name.find(part) != std::string::npos; });
}

EdgeColumn role_named(std::string_view name) {
  const auto is_among = [&](std::initializer_list<std::string_view> names) {
    return std::find(names.begin(), names.end(), name) != names.end();
  };
  if (mentions(name, {"time", "date", "unix"}) || name == "ts") {
    return EdgeColumn::unused;
  }
  if (mentions(name, {"weight", "sign", "rating", "value", "count"})) {
    return EdgeColumn::weight;
  }
  if (mentions(name, {"from", "source", "src"}) || is_among({"row", "i", "u"})) {
    return EdgeColumn::source;
  }
  if (mentions(name, {"target", "dst", "dest", "tgt", "tonode", "to_"}) ||
      is_among({"to", "col", "column", "j", "v"})) {
    return EdgeColumn::target;
  }
  return EdgeColumn::weight_or_time;
}

using Roles = std::vector<EdgeColumn>;

/// Nothing, unless the names tell the source from the target and give at most one weight.
std::optional<Roles> roles_named(const Words& names) {
  Roles roles(names.size());
  std::transform(names.begin(), names.end(), roles.begin(), role_named);
  const auto count = [&](EdgeColumn role) { return std::count(roles.begin(), roles.end(), role); };
  if (count(EdgeColumn::target) == 2 && names.back() == "v") {
    roles.back() = EdgeColumn::weight;  // As in "i,j,v".
  }
  if (count(EdgeColumn::source) != 1 || count(EdgeColumn::target) != 1 ||
      count(EdgeColumn::weight) > 1) {
    return std::nullopt;
  }
  if (roles.size() > 3 || roles.back() != EdgeColumn::weight_or_time) {
    std::replace(roles.begin(), roles.end(), EdgeColumn::weight_or_time, EdgeColumn::unused);
  }
  return roles;
}

/// SNAP's order is the source, the target, a weight or a time, and a time.
Roles roles_in_order(std::size_t count, const Words& names) {
  Roles roles{EdgeColumn::source, EdgeColumn::target, EdgeColumn::weight_or_time};
  roles.resize(std::max<std::size_t>(count, 2), EdgeColumn::unused);
  if (count > 2 && names.size() == count) {
    const EdgeColumn third = role_named(names[2]);
    roles[2] = third == EdgeColumn::weight || third == EdgeColumn::unused ? third : roles[2];
  }
  return roles;
}

}  // namespace

GraphComments read_top_comments(TextReader& text) {
  GraphComments comments;
  while (text.peek_word().starts_with('#')) {
    comments.last = lower_case(std::string(text.filled_line()));
    const Words words = words_of(comments.last, "#: \t\n");
    if (!comments.undirected && !words.empty() &&
        (words[0] == "directed" || words[0] == "undirected")) {
      comments.undirected = words[0] == "undirected";
    }
    if (!comments.nodes && !words.empty() && words[0] == "nodes") {
      comments.nodes = count_after("nodes", words);
      comments.edges = count_after("edges", words);
    }
  }
  return comments;
}

std::optional<EdgeColumns> edge_columns_in(std::string_view head, const GraphComments& comments) {
  const Words lines = filled_lines_of(head);
  if (lines.empty()) {
    return comments.edges ? std::optional(EdgeColumns()) : std::nullopt;
  }
  EdgeColumns columns;
  const std::string first = lower_case(std::string(lines[0]));
  Words names = cells_in(first, separator_in(first));
  columns.has_names =
      lines.size() > 1 && names.size() > 1 &&
      std::none_of(names.begin(), names.end(), [](auto name) { return parse_number(name); });
  const std::string_view line = lines[columns.has_names ? 1 : 0];
  columns.separator = separator_in(line);
  const Words cells = cells_in(line, columns.separator);
  if (!columns.has_names) {
    // The last comment may be prose, so it counts only if it starts with a name that is known.
    names = words_of(comments.last, "#,; \t\n");
    if (names.size() != cells.size() || names.empty() ||
        role_named(names[0]) == EdgeColumn::weight_or_time) {
      names.clear();
    }
  }
  if (const auto roles = roles_named(names); roles && !cells.empty()) {
    columns.roles = *roles;
    if (columns.has_names && (first.starts_with(',') || first.starts_with("\"\","))) {
      // pandas and R number the rows in a first column that has no name.
      columns.roles.insert(columns.roles.begin(), EdgeColumn::unused);
    }
    return columns;
  }
  const bool like_edges = cells.size() >= 2 && cells.size() <= 4 &&
                          all_numbers({cells[0], cells[1]}) &&
                          (!columns.has_names || names.size() == cells.size());
  if (!like_edges && !comments.describe_a_graph()) {
    return std::nullopt;
  }
  columns.has_names = columns.has_names && like_edges;
  columns.roles = roles_in_order(cells.size(), names);
  return columns;
}

}  // namespace clsweep
