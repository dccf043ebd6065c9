// SPDX-License-Identifier: BSD-3-Clause
#include <algorithm>
#include <cstring>
#include <numeric>

#include "runtime/layouts/csr_pattern.hpp"
#include "runtime/layouts/sparse_layouts.hpp"
#include "runtime/layouts/stream_schedule.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"
#include "support/memory.hpp"
#include "support/parallel.hpp"

namespace clsweep {
namespace {

constexpr std::int32_t word_bytes = Schedule::word_bytes;
constexpr std::int32_t most_places = 1 << 16;  // A slot and a column have 16 bits each.

/// An entry's place is its slot and its column. Padding has all bits set.
constexpr std::uint32_t no_place = ~0U;

struct StreamShape {
  explicit StreamShape(const LayoutInput& input)
      : channels(input.parameter("channels", 1, 64)),
        words(input.parameter("words", 1, 16)),
        vector(input.parameter("vector", 1, 16)),
        x_size(input.parameter("x_size", 1, most_places)),
        in_a_word(word_bytes / (input.value_bytes() + 4)) {
    const std::int32_t lanes = channels * words * in_a_word;
    const std::int32_t spare_slots = x_size / lanes;  // A merge reads spare sums in place of x.
    const std::int32_t lane_rows = input.parameter("lane_rows", 1, most_places - 1 - spare_slots);
    pipeline = {lanes, input.parameter("latency", 1, 1024),
                std::min(lane_rows, ceil_div(input.dimension("rows"), lanes)), spare_slots,
                std::gcd(lanes, vector)};
  }

  std::int32_t channels;
  std::int32_t words;   ///< The words that each channel delivers in a step.
  std::int32_t vector;  ///< The elements of x that arrive in a cycle.
  std::int32_t x_size;
  std::int32_t in_a_word;
  LaneShape pipeline{};
};

/// The kernel's tile, which loads x or the spare sums, takes its steps, and adds sums to y.
struct StreamTile {
  std::int32_t first_col = 0;
  std::int32_t cols = 0;
  std::int32_t spares = 0;
  std::int32_t steps = 0;
  std::int32_t first_row = 0;
  std::int32_t rows = 0;
};

/// What a lane does in a step. A merge has no position in the matrix, and multiplies by one.
struct LaneStep {
  std::int32_t position = Reordering::padding;
  std::uint32_t place = no_place;
};

class StreamWriter {
 public:
  StreamWriter(const CsrPattern& matrix, const StreamShape& shape)
      : matrix_(matrix), shape_(shape), lanes_(shape.pipeline.lanes), balancer_(shape.pipeline) {
    const std::int64_t height = std::int64_t{lanes_} * shape.pipeline.row_slots;
    for (std::int64_t top = 0; top < matrix.rows; top += height) {
      add_panel(static_cast<std::int32_t>(top),
                static_cast<std::int32_t>(std::min(height, matrix.rows - top)));
    }
  }

  template <typename Real>
  Layout layout() const {
    Layout layout;
    layout.dimensions = {{"tile_count", tiles_.size()},
                         {"row_slots", shape_.pipeline.row_slots},
                         {"slots", slots()}};
    std::vector<std::int32_t> table;
    for (const StreamTile& tile : tiles_) {
      table.insert(table.end(),
                   {tile.first_col, tile.cols, tile.spares, tile.steps, tile.first_row, tile.rows});
    }
    layout.tables = {{"tiles", Array(std::move(table))}};
    for (std::int32_t channel = 0; channel < shape_.channels; ++channel) {
      layout.reorderings[fmt::format("words_{}", channel)] = words_of<Real>(channel);
    }
    const auto all = static_cast<double>(grid_.size());
    layout.schedule = {cycles(), shape_.channels,
                       grid_.empty() ? 0 : 100 * (1 - matrix_.nnz() / all)};
    return layout;
  }

 private:
  std::int64_t steps() const { return std::ssize(grid_) / lanes_; }
  std::int32_t slots() const { return shape_.pipeline.row_slots + deepest_; }

  /// Counts the iterations of all the kernel's loops. A step takes a cycle for each word at a port,
  /// and the ends of x and y move one element at a time.
  std::int64_t cycles() const {
    const std::int32_t read_out = shape_.pipeline.read_out;
    std::int64_t total = slots() + steps() * shape_.words;
    for (const StreamTile& tile : tiles_) {
      total += tile.cols / shape_.vector + tile.cols % shape_.vector + tile.spares / read_out +
               tile.rows / read_out + tile.rows % read_out;
    }
    return total;
  }

  std::int32_t segment_of(std::int32_t position) const {
    return matrix_.columns[position] / shape_.x_size;
  }

  /// Adds a panel, which is the rows whose sums are on the chip together.
  void add_panel(std::int32_t top, std::int32_t height) {
    std::map<std::int32_t, std::vector<RowPiece>> by_segment;
    for (std::int32_t row = 0; row < height; ++row) {
      const std::int32_t end = matrix_.starts[top + row + 1];
      for (std::int32_t at = matrix_.starts[top + row]; at < end;) {
        const std::int32_t first = at;
        while (at < end && segment_of(at) == segment_of(first)) {
          ++at;
        }
        by_segment[segment_of(first)].push_back({row, first, at - first});
      }
    }
    for (const auto& [segment, pieces] : by_segment) {
      if (2 * balancer_.depth() > shape_.pipeline.spare_slots) {
        merge_spares();
      }
      add_segment(pieces);
    }
    merge_spares();
    if (!by_segment.empty()) {
      tiles_.back().first_row = top;
      tiles_.back().rows = height;
    }
  }

  /// Adds a segment's tile, which loads only the part of x that its entries span, in whole vectors.
  void add_segment(std::span<const RowPiece> pieces) {
    std::int32_t left = matrix_.cols;
    std::int32_t last = 0;
    for (const RowPiece& piece : pieces) {
      left = std::min(left, matrix_.columns[piece.first]);
      last = std::max(last, matrix_.columns[piece.first + piece.count - 1]);
    }
    left -= left % shape_.vector;
    const std::int32_t cols =
        std::min({round_up(last - left + 1, shape_.vector), matrix_.cols - left, shape_.x_size});
    add_tile({.first_col = left, .cols = cols}, pieces, [&](std::int32_t position) {
      return std::pair(position, matrix_.columns[position] - left);
    });
  }

  /// A merge is a tile of ones, with the spare sums as its x. It may use spare sums in turn.
  void merge_spares() {
    while (const std::int32_t depth = balancer_.depth()) {
      deepest_ = std::max(deepest_, depth);
      const std::vector<SpareSum> spares = balancer_.take_spares();
      std::vector<RowPiece> pieces;
      for (std::int32_t at = 0; at < std::ssize(spares); ++at) {
        if (pieces.empty() || pieces.back().row != spares[at].row) {
          pieces.push_back({spares[at].row, at, 0});
        }
        ++pieces.back().count;
      }
      add_tile({.spares = depth * lanes_}, pieces,
               [&](std::int32_t at) { return std::pair(Reordering::padding, spares[at].number); });
    }
  }

  /// `locate` gives an entry's position in the matrix, and its column on the chip.
  template <typename Locate>
  void add_tile(StreamTile tile, std::span<const RowPiece> pieces, const Locate& locate) {
    const std::size_t first = grid_.size();
    std::vector<std::vector<SlotRun>> runs = balancer_.deal(pieces);
    for (std::int32_t lane = 0; lane < lanes_; ++lane) {
      const std::vector<TimedEntry> timed =
          in_steps(std::move(runs[lane]), shape_.pipeline.latency);
      grow_to(timed.empty() ? 0 : first + (timed.back().step + 1) * lanes_);
      for (const auto& [step, slot, entry] : timed) {
        const auto [position, column] = locate(entry);
        grid_[first + step * lanes_ + lane] = {position,
                                               static_cast<std::uint32_t>(slot) << 16 | column};
      }
    }
    tile.steps = static_cast<std::int32_t>((grid_.size() - first) / lanes_);
    tiles_.push_back(tile);
  }

  void grow_to(std::size_t size) {
    if (size / lanes_ * shape_.words * word_bytes / 4 > max_index) {
      throw Unsupported("a channel's stream would be beyond 32-bit indices");
    }
    if (size > grid_.capacity()) {
      require_memory(2 * size * sizeof(LaneStep), "the padded stream");
      grid_.reserve(2 * size);
    }
    grid_.resize(std::max(size, grid_.size()));
  }

  /// Builds one channel's stream. Each word has its values first, and then their places.
  template <typename Real>
  Reordering words_of(std::int32_t channel) const {
    constexpr std::size_t reals = word_bytes / sizeof(Real);
    const std::size_t words = steps() * shape_.words;
    require_memory(words * reals * (4 + 2 * sizeof(Real)), "the padded stream");
    std::vector<std::int32_t> positions(words * reals, Reordering::padding);
    std::vector<Real> background(positions.size());
    parallel_each(words, 1 << 14, [&](std::size_t word) {
      const std::size_t in_step = std::size_t{1} * channel * shape_.words + word % shape_.words;
      const LaneStep* lanes = &grid_[word / shape_.words * lanes_ + in_step * shape_.in_a_word];
      auto* places = reinterpret_cast<char*>(&background[word * reals + shape_.in_a_word]);
      for (std::int32_t at = 0; at < shape_.in_a_word; ++at) {
        positions[word * reals + at] = lanes[at].position;
        background[word * reals + at] = lanes[at].place == no_place ? 0 : 1;
        std::memcpy(places + at * sizeof(no_place), &lanes[at].place, sizeof(no_place));
      }
    });
    return {"Ax", Array(std::move(positions)), Array(std::move(background))};
  }

  const CsrPattern& matrix_;
  StreamShape shape_;
  std::int32_t lanes_;
  LaneBalancer balancer_;
  std::vector<StreamTile> tiles_;
  std::vector<LaneStep> grid_;  ///< Step by step, and within a step lane by lane.
  std::int32_t deepest_ = 0;
};

}  // namespace

Layout make_stream(const LayoutInput& input) {
  const CsrPattern matrix(input);
  const StreamShape shape(input);
  if (shape.x_size % shape.vector != 0) {
    refuse("found x_size = {}, expected a multiple of vector = {}", shape.x_size, shape.vector);
  }
  const StreamWriter writer(matrix, shape);
  return input.value_bytes() == 8 ? writer.layout<double>() : writer.layout<float>();
}

}  // namespace clsweep
