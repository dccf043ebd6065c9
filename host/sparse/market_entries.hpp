// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <cstdint>
#include <vector>

#include "arrays/array.hpp"
#include "sparse/assemble.hpp"
#include "sparse/market_header.hpp"

namespace clsweep {

/// Consecutive entries of a Matrix Market file, and the lines that they came from.
struct EntryBlock {
  /// From `entry` on, entries follow line by line, starting `line_offset` after `first_line`.
  struct Run {
    std::int32_t entry;
    std::int32_t line_offset;
  };

  Triplets triplets;
  std::vector<Run> runs;
  std::int64_t first_line = 0;

  std::int64_t line_of(std::size_t entry) const;
};

/// Parses the rest of `text` on all processors, into exactly the entries that `header` declares.
/// The refusal names the file's first fault. Entries of the array format get values only.
std::vector<EntryBlock> read_market_entries(TextReader& text, const MarketHeader& header,
                                            ElementType precision);

}  // namespace clsweep
