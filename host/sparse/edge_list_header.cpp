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

ThirdColumn third_column_named(const Words& names) {
  if (names.size() < 3 || !mentions(names[0], {"from", "source", "src", "node", "id"})) {
    return ThirdColumn::unnamed;
  }
  if (mentions(names[2], {"weight", "sign", "rating", "value", "count"})) {
    return ThirdColumn::weight;
  }
  const bool time = mentions(names[2], {"time", "date", "unix"}) || names[2] == "ts";
  return time ? ThirdColumn::time : ThirdColumn::unnamed;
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
  const Words names = cells_in(first, separator_in(first));
  columns.has_names =
      lines.size() > 1 && !names.empty() &&
      std::none_of(names.begin(), names.end(), [](auto name) { return parse_number(name); });
  const std::string_view line = lines[columns.has_names ? 1 : 0];
  columns.separator = separator_in(line);
  const Words cells = cells_in(line, columns.separator);
  columns.count = cells.size();
  if (cells.size() < 2 || cells.size() > 4 || !all_numbers({cells[0], cells[1]}) ||
      (columns.has_names && names.size() != cells.size())) {
    return std::nullopt;
  }
  columns.third =
      third_column_named(columns.has_names ? names : words_of(comments.last, "#,; \t\n"));
  return columns;
}

}  // namespace clsweep
