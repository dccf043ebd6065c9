// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/matrix_market.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sparse/limits.hpp"
#include "sparse/market_entries.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"

namespace clsweep {
namespace {

using Blocks = std::vector<EntryBlock>;

/// The array format lists each column from its top, or with a symmetry from the diagonal down.
void place_column_by_column(Blocks& blocks, const MarketHeader& header) {
  const auto top_of = [&](std::int32_t col) {
    const std::int32_t skipped_diagonal = header.symmetry == Symmetry::skew ? 1 : 0;
    return header.symmetry == Symmetry::general ? 0 : col + skipped_diagonal;
  };
  std::int32_t col = 0;
  std::int32_t row = top_of(col);
  for (EntryBlock& block : blocks) {
    for (Triplet& entry : block.triplets) {
      entry.row = row;
      entry.col = col;
      if (++row == header.rows) {
        row = top_of(++col);
      }
    }
  }
}

struct TriangleCounts {
  std::int64_t below = 0;
  std::int64_t above = 0;
};

TriangleCounts count_triangles(const Blocks& blocks) {
  TriangleCounts counts;
  for (const EntryBlock& block : blocks) {
    for (const Triplet& entry : block.triplets) {
      counts.below += entry.row > entry.col ? 1 : 0;
      counts.above += entry.row < entry.col ? 1 : 0;
    }
  }
  return counts;
}

/// The line of the first entry at a position that is known to be in the file.
std::int64_t line_of_position(const Blocks& blocks, std::int32_t row, std::int32_t col) {
  for (const EntryBlock& block : blocks) {
    for (std::size_t index = 0; index < block.triplets.size(); ++index) {
      if (block.triplets[index].row == row && block.triplets[index].col == col) {
        return block.line_of(index);
      }
    }
  }
  return 0;
}

[[noreturn]] void refuse_pair(const TextReader& text, const Blocks& blocks, std::int32_t row,
                              std::int32_t col) {
  std::int64_t line = line_of_position(blocks, row, col);
  std::int64_t earlier_line = line_of_position(blocks, col, row);
  if (line < earlier_line) {
    std::swap(line, earlier_line);
    std::swap(row, col);
  }
  text.fail_at(
      line,
      fmt::format("entry ({0}, {1}) after ({1}, {0}) on line {2}", row + 1, col + 1, earlier_line),
      "one triangle of a symmetric matrix (for both triangles, the banner must say "
      "general)");
}

void require_no_mirrored_pair(const TextReader& text, const Blocks& blocks) {
  std::vector<std::span<const Triplet>> entries;
  for (const EntryBlock& block : blocks) {
    entries.emplace_back(block.triplets);
  }
  if (const auto pair = first_mirrored_pair(entries)) {
    refuse_pair(text, blocks, pair->row, pair->col);
  }
}

Csr read_market_body(TextReader& text, const MarketHeader& header, ElementType precision) {
  Blocks blocks = read_market_entries(text, header, precision);
  if (header.dense) {
    place_column_by_column(blocks, header);
  }
  const bool mirrored = header.symmetry != Symmetry::general;
  const TriangleCounts triangles = mirrored ? count_triangles(blocks) : TriangleCounts{};
  if (triangles.below > 0 && triangles.above > 0) {
    require_no_mirrored_pair(text, blocks);
  }
  const std::int64_t entries = header.entries + triangles.below + triangles.above;
  require_32_bit_count(fmt::format("{}:{}", text.name(), header.size_line), entries);

  std::vector<Triplets> parts(blocks.size() * (mirrored ? 2 : 1));
  parallel_for(blocks.size(), [&](std::size_t block) {
    parts[block] = std::move(blocks[block].triplets);
    if (mirrored) {
      parts[blocks.size() + block] = mirror_images(parts[block], header.symmetry);
    }
  });
  blocks.clear();
  Csr matrix = assemble_blocks(header.rows, header.cols, std::move(parts));
  if (matrix.nnz() < entries) {
    require_fitting_sums(text.name(), matrix, precision, 1);
  }
  return matrix;
}

}  // namespace

Csr read_matrix_market(TextReader& text, ElementType precision) {
  MarketHeader header;
  try {
    read_market_header(text, header);
    return read_market_body(text, header, precision);
  } catch (const Refusal& refusal) {
    if (header.sizes_in_comment == 0) {
      throw;
    }
    refuse("{}. If the size line is missing because line {} has it as a comment, remove that sign",
           refusal.what(), header.sizes_in_comment);
  }
}

}  // namespace clsweep
