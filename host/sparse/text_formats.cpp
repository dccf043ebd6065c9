// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/text_formats.hpp"

#include "arrays/excerpt.hpp"
#include "sparse/boeing_header.hpp"
#include "sparse/edge_list.hpp"
#include "sparse/fields.hpp"
#include "sparse/foreign_formats.hpp"
#include "sparse/market_header.hpp"
#include "sparse/matrix_market.hpp"
#include "sparse/opendwarfs.hpp"
#include "sparse/rutherford_boeing.hpp"
#include "sparse/smtx.hpp"
#include "sparse/words.hpp"
#include "support/error.hpp"

namespace clsweep {
namespace {

constexpr std::string_view matrix_formats =
    "a matrix in Matrix Market, Rutherford-Boeing, MATLAB, NumPy, .smtx or OpenDwarfs format, or "
    "an "
    "edge list";
constexpr std::string_view dense_formats = "a .npy, Matrix Market or MATLAB file";

/// Only comments may stand above the banner, but they may be longer than the head.
bool may_be_market(std::string_view head) {
  for (const std::string_view line : filled_lines_of(head)) {
    if (is_banner(std::string(line) + '\n')) {
      return true;
    }
    if (!starts_comment(line.front())) {
      return false;
    }
  }
  return true;
}

/// Reads a text, and keeps its start to explain a refusal.
class TextFile {
 public:
  TextFile(Source& source, std::string_view expected)
      : binary_(foreign_binary(source.peek(32))), text_(source), expected_(expected) {}

  std::vector<Csr> matrices(ElementType precision) {
    if (!starts_like_boeing(read_head())) {
      return below_comments(precision);
    }
    return only_matrix(read_rutherford_boeing(text_, precision));
  }

  Csr dense(ElementType precision) {
    read_head();
    read_top_comments(text_);
    if (may_be_market(text_.head())) {
      return market(precision);
    }
    refuse_unknown();
  }

 private:
  const std::string& read_head() {
    try {
      head_ = text_.head();
    } catch (const Refusal&) {  // Binary data can pass for broken UTF-16.
      refuse_if(binary_);
      throw;
    }
    return head_;
  }

  std::vector<Csr> below_comments(ElementType precision) {
    const GraphComments comments = read_top_comments(text_);
    const bool starts_with_number = parse_number(text_.peek_word()).has_value();
    const std::string head(text_.head());
    if (!head.empty() && may_be_market(head)) {
      return only_matrix(market(precision));
    }
    if (starts_with_number && starts_like_opendwarfs(head)) {  // Its lines may break anywhere.
      return read_opendwarfs(text_, precision);
    }
    if (starts_like_smtx(head)) {
      return only_matrix(read_smtx(text_));
    }
    if (!comments.describe_a_graph()) {  // Octave's text would pass for an edge list.
      refuse_if(foreign_text(head_));
    }
    if (const auto columns = edge_columns_in(head, comments)) {
      return only_matrix(edge_list(comments, *columns, precision));
    }
    if (starts_with_number) {
      return with_guess([&] { return read_opendwarfs(text_, precision); });
    }
    refuse_unknown();
  }

  Csr market(ElementType precision) {
    if (text_.peek_word().empty()) {
      refuse_unknown();
    }
    return read_matrix_market(text_, precision);
  }

  Csr edge_list(const GraphComments& comments, const EdgeColumns& columns, ElementType precision) {
    const auto read = [&] { return read_edge_list(text_, comments, columns, precision); };
    EdgeList graph = comments.describe_a_graph() ? read() : with_guess(read);
    if (!graph.remark.empty()) {
      print_note(graph.remark);
    }
    return std::move(graph.matrix);
  }

  /// For the formats that nothing but bare numbers announces.
  template <typename Read>
  std::invoke_result_t<Read> with_guess(const Read& read) const {
    try {
      return read();
    } catch (const Refusal& refusal) {
      if (const auto guess = foreign_numbers(head_)) {
        refuse("{}. If it is {}: {}", refusal.what(), guess->name, guess->advice);
      }
      throw;
    }
  }

  void refuse_if(const std::optional<ForeignFormat>& guess) const {
    if (guess) {
      refuse("{}: found {}, expected {} ({})", text_.name(), guess->found(), expected_,
             guess->advice);
    }
  }

  [[noreturn]] void refuse_unknown() {
    refuse_if(binary_);
    refuse_if(foreign_text(head_));
    refuse_if(foreign_numbers(head_));
    if (text_.peek_word().empty()) {
      text_.fail("an empty file", "a matrix");
    }
    const std::string_view head = text_.head();
    text_.fail(excerpt(head.substr(0, head.find('\n'))),
               fmt::format("{} (Matrix Market starts with a banner such as '%%MatrixMarket matrix "
                           "coordinate real general')",
                           expected_));
  }

  std::optional<ForeignFormat> binary_;
  TextReader text_;
  std::string_view expected_;
  std::string head_;
};

}  // namespace

std::vector<Csr> read_text(Source& source, ElementType precision) {
  return TextFile(source, matrix_formats).matrices(precision);
}

Csr read_dense_text(Source& source, ElementType precision) {
  return TextFile(source, dense_formats).dense(precision);
}

bool starts_like_published_text(std::string_view head) {
  const auto source = open_bytes("", head);
  TextReader text(*source);
  const GraphComments comments = read_top_comments(text);
  return starts_like_boeing(head) || starts_like_smtx(text.head()) ||
         edge_columns_in(text.head(), comments);
}

}  // namespace clsweep
