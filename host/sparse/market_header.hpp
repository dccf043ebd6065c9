// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <cstdint>

#include "sparse/symmetry.hpp"
#include "sparse/text_reader.hpp"

namespace clsweep {

enum class MarketField { real, integer, pattern };

/// What the banner and the size line of a Matrix Market file say.
struct MarketHeader {
  bool dense = false;   ///< the array format: values alone, column by column
  bool vector = false;  ///< one column, whose count and index the file leaves out
  MarketField field = MarketField::real;
  Symmetry symmetry = Symmetry::general;
  std::int32_t rows = 0;
  std::int32_t cols = 0;
  std::int64_t entries = 0;  ///< the entries in the file, before mirroring
  std::int64_t size_line = 0;
  std::int64_t sizes_in_comment = 0;  ///< the line of a comment that looks like another size line
};

/// True if the first word of `line` is %%MatrixMarket, in any case and with any number of signs.
bool is_banner(std::string_view line);

/// Consumes everything up to the first entry. Refuses a size beyond the limits, and leaves in
/// `header` what it had read by then.
void read_market_header(TextReader& text, MarketHeader& header);

}  // namespace clsweep
