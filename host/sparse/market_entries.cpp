// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/market_entries.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "sparse/fields.hpp"
#include "support/parallel.hpp"

namespace clsweep {
namespace {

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

/// Takes parsed chunks in the file's order, which gives their lines and entries numbers.
class Collector {
 public:
  Collector(const TextReader& text, const MarketHeader& header)
      : text_(text), header_(header), next_line_(header.size_line + 1) {}

  void add(Chunk& chunk) {
    chunk.block.first_line = next_line_;
    const auto count = static_cast<std::int64_t>(chunk.block.triplets.size());
    if (entries_ + count > header_.entries) {
      text_.fail_at(chunk.block.line_of(header_.entries - entries_),
                    fmt::format("entry number {}", header_.entries + 1), declared());
    }
    next_line_ += chunk.lines;
    if (chunk.fault) {
      text_.fail_at(next_line_, chunk.fault->found, chunk.fault->expected);
    }
    entries_ += count;
    if (count > 0) {
      blocks_.push_back(std::move(chunk.block));
    }
  }

  std::vector<EntryBlock> finish() {
    if (entries_ < header_.entries) {
      const std::int64_t last_line =
          blocks_.empty() ? header_.size_line
                          : blocks_.back().line_of(blocks_.back().triplets.size() - 1);
      text_.fail_at(last_line, fmt::format("the end of the file after {}", counted(entries_)),
                    declared());
    }
    return std::move(blocks_);
  }

 private:
  static std::string counted(std::int64_t entries) {
    return fmt::format("{} {}", entries, entries == 1 ? "entry" : "entries");
  }

  std::string declared() const {
    return fmt::format("the {} that line {} declares", counted(header_.entries), header_.size_line);
  }

  const TextReader& text_;
  const MarketHeader& header_;
  std::int64_t next_line_;
  std::int64_t entries_ = 0;
  std::vector<EntryBlock> blocks_;
};

}  // namespace

std::int64_t EntryBlock::line_of(std::size_t entry) const {
  const auto wanted = static_cast<std::int32_t>(entry);
  const auto run = std::find_if(runs.rbegin(), runs.rend(),
                                [&](const Run& candidate) { return candidate.entry <= wanted; });
  return first_line + run->line_offset + (wanted - run->entry);
}

std::vector<EntryBlock> read_market_entries(TextReader& text, const MarketHeader& header,
                                            ElementType precision) {
  // A batch has enough chunks to even out the threads, yet keeps the text in flight small.
  const std::size_t batch_size = std::clamp<std::size_t>(2 * thread_count(), 8, 32);
  std::vector<Chunk> batch(batch_size);
  std::vector<Chunk> next_batch(batch_size);
  Collector collector(text, header);
  for (read_batch(text, batch); !batch.empty(); batch.swap(next_batch)) {
    // Reading and decompressing are serial, so they run beside the parsing of the batch before.
    parallel_for(batch.size() + 1, [&](std::size_t task) {
      if (task == 0) {
        read_batch(text, next_batch);
      } else {
        parse_chunk(batch[task - 1], header, precision);
      }
    });
    for (Chunk& chunk : batch) {
      collector.add(chunk);
    }
  }
  return collector.finish();
}

}  // namespace clsweep
