// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/market_header.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "arrays/excerpt.hpp"
#include "sparse/fields.hpp"
#include "sparse/limits.hpp"
#include "sparse/words.hpp"
#include "support/arithmetic.hpp"
#include "support/text.hpp"

namespace clsweep {
namespace {

std::string_view without_comment_signs(std::string_view line) {
  return line.substr(std::min(line.size(), line.find_first_not_of("% \t")));
}

template <typename T>
T qualifier(Fields& banner, std::initializer_list<std::pair<std::string_view, T>> meanings,
            std::string_view expected) {
  const std::string_view word = banner.word();
  const std::string lowered = lower_case(std::string(word));
  for (const auto& [spelling, meaning] : meanings) {
    if (lowered == spelling) {
      return meaning;
    }
  }
  throw Mismatch{word.empty() ? "the end of the banner" : excerpt(word), std::string(expected)};
}

void parse_banner(std::string_view line, MarketHeader& header) {
  Fields banner(without_comment_signs(line));
  banner.word();
  header.vector =
      qualifier<bool>(banner, {{"matrix", false}, {"vector", true}}, "the word matrix or vector");
  header.dense = qualifier<bool>(banner, {{"coordinate", false}, {"array", true}},
                                 "the format coordinate or array");
  header.field = qualifier<MarketField>(banner,
                                        {{"real", MarketField::real},
                                         {"double", MarketField::real},
                                         {"integer", MarketField::integer},
                                         {"unsigned-integer", MarketField::integer},
                                         {"pattern", MarketField::pattern}},
                                        "the field real, integer or pattern");
  // With real values, Hermitian means symmetric.
  header.symmetry = qualifier<Symmetry>(banner,
                                        {{"general", Symmetry::general},
                                         {"symmetric", Symmetry::symmetric},
                                         {"hermitian", Symmetry::symmetric},
                                         {"skew-symmetric", Symmetry::skew}},
                                        "the symmetry general, symmetric or skew-symmetric");
  // Any further words are a remark, as for the format's reference reader.
  if (header.dense && header.field == MarketField::pattern) {
    throw Mismatch{"the field pattern", "real or integer in the array format"};
  }
}

void parse_size(std::string_view line, MarketHeader& header) {
  Fields size(line);
  header.rows = size.whole_number({"a row count", 0, max_index});
  header.cols = header.vector ? 1 : size.whole_number({"a column count", 0, max_index});
  if (header.symmetry != Symmetry::general && header.rows != header.cols) {
    throw Mismatch{fmt::format("{} rows and {} columns", header.rows, header.cols),
                   "a square matrix, as the banner declares a symmetry"};
  }
  if (!header.dense) {
    if (size.at_line_end()) {
      throw Mismatch{excerpt(trimmed(line)),
                     "the size line with its entry count, which is missing or incomplete"};
    }
    header.entries = size.whole_number({"an entry count", 0, max_index});
    size.finish_line("the entry count");
    return;
  }
  size.finish_line("the column count of an array");
  const std::int64_t rows = header.rows;
  const std::int64_t diagonal = header.symmetry == Symmetry::symmetric ? rows : 0;
  header.entries =
      header.symmetry == Symmetry::general ? rows * header.cols : rows * (rows - 1) / 2 + diagonal;
}

/// How many entries the matrix has at least, once it is mirrored.
std::int64_t least_entries(const MarketHeader& header) {
  if (header.symmetry == Symmetry::general) {
    return header.entries;
  }
  return 2 * header.entries - std::min<std::int64_t>(header.entries, header.rows);
}

/// Some programs write the size line as a comment. The first entry is then taken for it.
void read_size_line(TextReader& text, MarketHeader& header) {
  const std::size_t size_fields = (header.vector ? 1 : 2) + (header.dense ? 0 : 1);
  std::string commented;
  std::string_view line = text.filled_line();
  for (; !line.empty() && starts_comment(line.front()); line = text.filled_line()) {
    const Words words = words_of(line, "%# \t\n");
    if (words.size() == size_fields && std::all_of(words.begin(), words.end(), all_digits)) {
      header.sizes_in_comment = text.line();
      commented = line;
    }
  }
  if (line.empty()) {
    text.fail("the end of the file", "the size line");
  }
  if (words_of(commented, "%# \t\n") == words_of(line)) {
    header.sizes_in_comment = 0;
  }
  parse_size(line, header);
}

}  // namespace

bool is_banner(std::string_view line) {
  constexpr std::string_view name = "matrixmarket";
  const std::string_view rest = without_comment_signs(line);
  return rest.size() > name.size() &&
         lower_case(std::string(rest.substr(0, name.size()))) == name &&
         is_white_space(rest[name.size()]);
}

void read_market_header(TextReader& text, MarketHeader& header) {
  std::string_view line = text.filled_line();
  while (!line.empty() && !is_banner(line) && starts_comment(line.front())) {
    line = text.filled_line();
  }
  if (!is_banner(line)) {
    text.fail(line.empty() ? "the end of the file" : excerpt(line.substr(0, line.size() - 1)),
              "a banner such as '%%MatrixMarket matrix coordinate real general'");
  }
  try {
    parse_banner(line, header);
    read_size_line(text, header);
  } catch (const Mismatch& mismatch) {
    text.fail(mismatch.found, mismatch.expected);
  }
  header.size_line = text.line();
  require_capacity(text.place(), header.rows, least_entries(header));
}

}  // namespace clsweep
