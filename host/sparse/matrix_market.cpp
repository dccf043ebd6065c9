// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/matrix_market.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "arrays/array.hpp"
#include "sparse/assemble.hpp"
#include "sparse/fields.hpp"
#include "sparse/limits.hpp"
#include "sparse/market_header.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"

namespace clsweep {
namespace {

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

  std::int64_t line_of(std::size_t entry) const {
    const auto wanted = static_cast<std::int32_t>(entry);
    const auto run = std::find_if(runs.rbegin(), runs.rend(),
                                  [&](const Run& candidate) { return candidate.entry <= wanted; });
    return first_line + run->line_offset + (wanted - run->entry);
  }
};

/// Whole lines that one thread parses without knowing where in the file they are.
struct Chunk {
  std::string text;
  Triplets scratch;  ///< This list keeps its capacity, so the block needs none to spare.
  EntryBlock block;
  std::int32_t lines = 0;  ///< The count stops at the line of a fault.
  std::optional<Mismatch> fault;
};

Triplet parse_entry(Fields& fields, const MarketHeader& header, ElementType precision) {
  Triplet entry{0, 0, 1};
  if (!header.dense) {
    entry.row = fields.whole_number({"a row index", 1, header.rows}) - 1;
    entry.col = header.vector ? 0 : fields.whole_number({"a column index", 1, header.cols}) - 1;
  }
  if (header.field != MarketField::pattern) {
    entry.value = fields.value(precision);
  }
  if (header.field == MarketField::integer && entry.value != std::trunc(entry.value)) {
    throw Mismatch{fmt::format("the value {}", entry.value),
                   "a whole number, as the banner says integer"};
  }
  if (header.symmetry == Symmetry::skew && !header.dense && entry.row == entry.col &&
      entry.value != 0) {
    throw Mismatch{fmt::format("the value {} on the diagonal", entry.value),
                   "0, as the banner says skew-symmetric"};
  }
  return entry;
}

void parse_chunk(Chunk& chunk, const MarketHeader& header, ElementType precision) {
  const std::string_view last_field =
      header.field == MarketField::pattern ? "the column index of a pattern entry" : "the value";
  // The loop works on local variables, because neighbouring chunks share cache lines.
  Triplets entries = std::move(chunk.scratch);
  entries.clear();
  std::vector<EntryBlock::Run> runs;
  std::int32_t line = 0;
  bool in_run = false;
  try {
    for (Fields fields(chunk.text); !fields.at_end(); ++line) {
      if (fields.at_line_end()) {
        fields.finish_line({});
        in_run = false;
        continue;
      }
      if (!std::exchange(in_run, true)) {
        runs.push_back({static_cast<std::int32_t>(entries.size()), line});
      }
      entries.push_back(parse_entry(fields, header, precision));
      fields.finish_line(last_field);
    }
  } catch (const Mismatch& mismatch) {
    chunk.fault = mismatch;
  }
  chunk.lines = line;
  chunk.block = {entries, std::move(runs)};
  chunk.scratch = std::move(entries);
}

/// Refills the chunks of `batch`, and drops the chunks for which no text is left.
void read_batch(TextReader& text, std::vector<Chunk>& batch) {
  std::size_t filled = 0;
  while (filled < batch.size() && text.take_lines(batch[filled].text)) {
    ++filled;
  }
  batch.resize(filled);
}

std::string counted_entries(std::int64_t entries) {
  return fmt::format("{} {}", entries, entries == 1 ? "entry" : "entries");
}

/// Parses the rest of `text` on all processors, into exactly the entries that `header` declares.
/// The refusal names the file's first fault. Entries of the array format get values only.
std::vector<EntryBlock> read_market_entries(TextReader& text, const MarketHeader& header,
                                            ElementType precision) {
  // A batch has enough chunks to even out the threads, yet keeps the text in flight small.
  const std::size_t batch_size = std::clamp<std::size_t>(2 * thread_count(), 8, 32);
  std::vector<Chunk> batch(batch_size);
  std::vector<Chunk> next_batch(batch_size);
  const std::string declared = fmt::format("the {} that line {} declares",
                                           counted_entries(header.entries), header.size_line);
  std::vector<EntryBlock> blocks;
  std::int64_t entries = 0;
  std::int64_t next_line = header.size_line + 1;
  for (read_batch(text, batch); !batch.empty(); batch.swap(next_batch)) {
    // Reading and decompressing are serial, so they run beside the parsing of the batch before.
    parallel_for(batch.size() + 1, [&](std::size_t task) {
      if (task == 0) {
        read_batch(text, next_batch);
      } else {
        parse_chunk(batch[task - 1], header, precision);
      }
    });
    // Only the file's order gives numbers to the lines and the entries of a chunk.
    for (Chunk& chunk : batch) {
      chunk.block.first_line = next_line;
      const std::int64_t count = std::ssize(chunk.block.triplets);
      if (entries + count > header.entries) {
        text.fail_at(chunk.block.line_of(header.entries - entries),
                     fmt::format("entry number {}", header.entries + 1), declared);
      }
      next_line += chunk.lines;
      if (chunk.fault) {
        text.fail_at(next_line, chunk.fault->found, chunk.fault->expected);
      }
      entries += count;
      if (count > 0) {
        blocks.push_back(std::move(chunk.block));
      }
    }
  }
  if (entries < header.entries) {
    const std::int64_t last_line = blocks.empty()
                                       ? header.size_line
                                       : blocks.back().line_of(blocks.back().triplets.size() - 1);
    text.fail_at(last_line, "the end of the file after " + counted_entries(entries), declared);
  }
  return blocks;
}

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

void require_no_mirrored_pair(const TextReader& text, const Blocks& blocks) {
  std::vector<std::span<const Triplet>> entries;
  for (const EntryBlock& block : blocks) {
    entries.emplace_back(block.triplets);
  }
  auto pair = first_mirrored_pair(entries);
  if (!pair) {
    return;
  }
  std::int64_t line = line_of_position(blocks, pair->row, pair->col);
  std::int64_t earlier_line = line_of_position(blocks, pair->col, pair->row);
  if (line < earlier_line) {
    std::swap(line, earlier_line);
    std::swap(pair->row, pair->col);
  }
  text.fail_at(
      line,
      fmt::format("entry ({0}, {1}) after ({1}, {0}) on line {2}", pair->row + 1, pair->col + 1,
                  earlier_line),
      "one triangle of a symmetric matrix (for both triangles, the banner must say general)");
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
