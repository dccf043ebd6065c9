// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/text_formats.hpp"

#include <algorithm>

#include "sparse/csr_text.hpp"
#include "sparse/fields.hpp"
#include "sparse/market_header.hpp"
#include "sparse/rutherford_boeing.hpp"
#include "sparse/words.hpp"

namespace clsweep {
namespace {

/// Where the first line starts that is neither blank nor a comment. A banner counts as no comment.
std::size_t end_of_comments(std::string_view text) {
  std::size_t start = text.find_first_not_of(white_space);
  while (start < text.size() && starts_comment(text[start]) && !is_banner(text.substr(start))) {
    start = text.find_first_not_of(white_space, text.find('\n', start));
  }
  return std::min(start, text.size());
}

/// The comments may be longer than a head, so this function looks further ahead as needed.
std::string_view head_below_comments(TextReader& text) {
  for (std::size_t bytes = 2 * TextReader::head_bytes;; bytes *= 2) {
    const std::string_view ahead = text.head(bytes);
    const std::string_view below = ahead.substr(end_of_comments(ahead));
    if (below.size() >= TextReader::head_bytes || ahead.size() < bytes) {
      return below.substr(0, TextReader::head_bytes);
    }
  }
}

bool is_control(char letter) {
  return static_cast<unsigned char>(letter) < ' ' && !is_white_space(letter);
}

bool has_two_numbers(std::string_view line) {
  const Words cells = words_of(line, " \t,;|\"");
  return std::ranges::count_if(cells, [](auto cell) { return parse_number(cell).has_value(); }) > 1;
}

}  // namespace

TextFormat text_format_of(TextReader& text) {
  if (starts_like_boeing(text.head())) {
    return TextFormat::boeing;
  }
  const std::string_view head = head_below_comments(text);
  if (is_banner(head)) {
    return TextFormat::market;
  }
  const Words lines = filled_lines_of(head);
  if (lines.empty()) {  // Comments alone can describe a graph without edges.
    return trimmed(text.head()).empty() ? TextFormat::empty : TextFormat::prose;
  }
  // No edge list starts with a lone number, so a damaged OpenDwarfs file gets its own message.
  if (parse_number(lines[0]) || starts_like_opendwarfs(head)) {
    return TextFormat::opendwarfs;
  }
  if (starts_like_smtx(head)) {
    return TextFormat::smtx;
  }
  if (std::ranges::any_of(head, is_control)) {
    return TextFormat::binary;
  }
  // The first line may name the columns.
  return has_two_numbers(lines[lines.size() > 1 ? 1 : 0]) ? TextFormat::table : TextFormat::prose;
}

void skip_top_comments(TextReader& text) {
  while (text.peek_word().find_first_of("#%") == 0) {
    text.filled_line();
  }
}

}  // namespace clsweep
