// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/opendwarfs.hpp"

#include <fmt/core.h>

#include "arrays/excerpt.hpp"
#include "sparse/assemble.hpp"
#include "sparse/csr_text.hpp"
#include "sparse/fields.hpp"
#include "sparse/limits.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"

namespace clsweep {
namespace {

class OpenDwarfsParser {
 public:
  OpenDwarfsParser(TextReader& text, ElementType precision) : text_(text), precision_(precision) {}

  std::vector<Csr> matrices() {
    const std::int32_t count = next_whole_number(text_, {"a matrix count", 1, max_index});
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
    result.rows = next_whole_number(text_, {"a row count", 0, max_index});
    result.cols = next_whole_number(text_, {"a column count", 0, max_index});
    const std::int32_t entries = next_whole_number(text_, {"an entry count", 0, max_index});
    require_capacity(text_.place(), result.rows, entries);
    skip_statistics();
    read_row_pointers(text_, result, entries);
    format_confirmed_ = true;
    read_column_indices(text_, result);
    result.values.reserve(result.columns.size());
    for (std::int32_t entry = 0; entry < entries; ++entry) {
      result.values.push_back(value_in(next_word(text_, "a value"), precision_));
    }
    sort_and_sum(result);
    if (result.nnz() < entries) {
      require_fitting_sums(text_.name(), result, precision_, 0);
    }
    return result;
  }

  /// The statistics only inform, and may be NaN for an empty matrix.
  void skip_statistics() {
    for (const char* what : {"the density in ppm", "the density in percent", "the mean row length",
                             "the deviation of the row length"}) {
      if (const std::string_view found = next_word(text_, what); !parse_number(found)) {
        throw Mismatch{excerpt(found), fmt::format("a number for {}", what)};
      }
    }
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

bool starts_like_opendwarfs(std::string_view head) {
  const bool cut = head.size() == TextReader::head_bytes;
  const auto source = open_bytes("", cut ? head.substr(0, head.find_last_of(" \t\n") + 1) : head);
  TextReader text(*source);
  try {
    OpenDwarfsParser(text, ElementType::f64).matrices();
    return true;
  } catch (const Mismatch& mismatch) {
    return cut && mismatch.found == "the end of the file";
  } catch (const Refusal&) {
    return false;
  }
}

}  // namespace clsweep
