// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/opendwarfs.hpp"

#include <fmt/core.h>

#include "arrays/excerpt.hpp"
#include "sparse/assemble.hpp"
#include "sparse/fields.hpp"
#include "sparse/limits.hpp"
#include "support/arithmetic.hpp"

namespace clsweep {
namespace {

/// Every vector grows with the words that arrive, never by a count that the file claims.
class OpenDwarfsParser {
 public:
  OpenDwarfsParser(TextReader& text, ElementType precision) : text_(text), precision_(precision) {}

  std::vector<Csr> matrices() {
    const std::int32_t count = whole_number({"a matrix count", 1, max_index});
    std::vector<Csr> result;
    while (std::ssize(result) < count) {
      result.push_back(matrix());
    }
    if (const std::string_view extra = text_.word(); !extra.empty()) {
      throw Mismatch{excerpt(extra), fmt::format("the end of the file after matrix {}", count)};
    }
    return result;
  }

  /// Until row pointers have confirmed it, any text that starts with a number may be mistaken.
  bool format_confirmed() const { return format_confirmed_; }

 private:
  Csr matrix() {
    Csr result;
    result.rows = whole_number({"a row count", 0, max_index});
    result.cols = whole_number({"a column count", 0, max_index});
    const std::int32_t entries = whole_number({"an entry count", 0, max_index});
    require_capacity(fmt::format("{}:{}", text_.name(), text_.line()), result.rows, entries);
    skip_statistics();
    read_row_pointers(result, entries);
    format_confirmed_ = true;
    for (std::int32_t entry = 0; entry < entries; ++entry) {
      result.columns.push_back(whole_number({"a column index", 0, result.cols - 1}));
    }
    result.values.reserve(result.columns.size());
    for (std::int32_t entry = 0; entry < entries; ++entry) {
      result.values.push_back(value_in(word("a value"), precision_));
    }
    sort_and_sum(result);
    if (result.nnz() < entries) {
      require_fitting_sums(text_.name(), result, precision_, 0);
    }
    return result;
  }

  /// They only inform, and may be NaN for an empty matrix.
  void skip_statistics() {
    for (const char* what : {"the density in ppm", "the density in percent", "the mean row length",
                             "the deviation of the row length"}) {
      if (const std::string_view found = word(what); !parse_number(found)) {
        throw Mismatch{excerpt(found), fmt::format("a number for {}", what)};
      }
    }
  }

  void read_row_pointers(Csr& result, std::int32_t entries) {
    whole_number({"a first row pointer", 0, 0});
    for (std::int32_t row = 0; row + 1 < result.rows; ++row) {
      result.row_starts.push_back(whole_number({"a row pointer", result.nnz(), entries}));
    }
    if (result.rows > 0) {
      result.row_starts.push_back(whole_number({"a last row pointer", entries, entries}));
    } else if (entries > 0) {
      throw Mismatch{fmt::format("an entry count of {}", entries), "0 in a matrix of no rows"};
    }
  }

  std::string_view word(std::string_view what) {
    const std::string_view found = text_.word();
    if (found.empty()) {
      throw Mismatch{"the end of the file", std::string(what)};
    }
    return found;
  }

  std::int32_t whole_number(const WholeRange& range) {
    return whole_number_in(word(range.what), range);
  }

  TextReader& text_;
  ElementType precision_;
  bool format_confirmed_ = false;
};

}  // namespace

std::vector<Csr> read_opendwarfs(TextReader& text, ElementType precision) {
  OpenDwarfsParser parser(text, precision);
  try {
    return parser.matrices();
  } catch (const Mismatch& mismatch) {
    constexpr std::string_view guess =
        " (without a %%MatrixMarket banner, the file is read as OpenDwarfs CSR text)";
    text.fail(mismatch.found,
              fmt::format("{}{}", mismatch.expected, parser.format_confirmed() ? "" : guess));
  }
}

}  // namespace clsweep
