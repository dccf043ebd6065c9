// SPDX-License-Identifier: BSD-3-Clause
#include <algorithm>
#include <cstring>
#include <numeric>

#include "runtime/layouts/csr_pattern.hpp"
#include "runtime/layouts/sparse_layouts.hpp"
#include "runtime/layouts/stream_phases.hpp"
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
        segment(x_size),
        value_bytes(input.value_bytes()),
        in_a_word(word_bytes / (value_bytes + 4)) {
    if (x_size % vector != 0) {
      refuse("found x_size = {}, expected a multiple of vector = {}", x_size, vector);
    }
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
  std::int32_t segment;  ///< A tile spans at most this many columns.
  std::int32_t value_bytes;
  std::int32_t in_a_word;
  LaneShape pipeline{};
  /// Whether column c lies at c % x_size on the chip, where later tiles may find it again.
  /// Otherwise each tile's first column lies at 0.
  bool keeps_x = false;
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

  const StreamShape& shape() const { return shape_; }

  /// The kernel loads x, takes its steps and adds to y, one after the other.
  Layout layout_in_tiles() const {
    Layout layout = layout_of(cycles_in_tiles());
    layout.dimensions["tile_count"] = std::ssize(tiles_);
    layout.tables["tiles"] = table_of(tiles_);
    return layout;
  }

  /// The kernel does those three at once.
  Layout layout_in_phases() const {
    const PhasePlan plan = phases();
    Layout layout = layout_of(plan.cycles);
    layout.dimensions["phase_count"] = std::ssize(plan.phases);
    layout.dimensions["step_count"] = steps();
    layout.tables["phases"] = table_of(plan.phases);
    return layout;
  }

  PhasePlan phases() const {
    return plan_phases(tiles_,
                       {shape_.pipeline, shape_.words, shape_.vector, shape_.x_size, slots()});
  }

 private:
  Layout layout_of(std::int64_t cycles) const {
    Layout layout;
    layout.dimensions = {{"row_slots", shape_.pipeline.row_slots}, {"slots", slots()}};
    for (std::int32_t channel = 0; channel < shape_.channels; ++channel) {
      layout.reorderings[fmt::format("words_{}", channel)] =
          shape_.value_bytes == 8 ? words_of<double>(channel) : words_of<float>(channel);
    }
    const auto all = static_cast<double>(grid_.size());
    layout.schedule = {cycles, shape_.channels,
                       grid_.empty() ? 0 : 100 * (1 - matrix_.nnz() / all)};
    return layout;
  }

  std::int64_t steps() const { return std::ssize(grid_) / lanes_; }
  std::int32_t slots() const { return shape_.pipeline.row_slots + deepest_; }

  /// Counts the iterations of all the kernel's loops. A step takes a cycle for each word at a port,
  /// and the ends of x and y move one element at a time.
  std::int64_t cycles_in_tiles() const {
    const std::int32_t read_out = shape_.pipeline.read_out;
    std::int64_t total = slots() + steps() * shape_.words;
    for (const StreamTile& tile : tiles_) {
      total += tile.cols / shape_.vector + tile.cols % shape_.vector + tile.spares / read_out +
               tile.rows / read_out + tile.rows % read_out;
    }
    return total;
  }

  /// Adds a panel, which is the rows whose sums are on the chip together.
  void add_panel(std::int32_t top, std::int32_t height) {
    // Segments that start at the panel's first column leave a band in one tile.
    std::int32_t left = shape_.keeps_x ? matrix_.cols : 0;
    for (std::int32_t row = top; row < top + height; ++row) {
      if (matrix_.starts[row] < matrix_.starts[row + 1]) {
        left = std::min(left, matrix_.columns[matrix_.starts[row]] / shape_.vector * shape_.vector);
      }
    }
    const auto segment_of = [&](std::int32_t at) {
      return (matrix_.columns[at] - left) / shape_.segment;
    };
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
      const std::int32_t column = matrix_.columns[position];
      return std::pair(position, shape_.keeps_x ? column % shape_.x_size : column - left);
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
    Indices positions(words * reals, Reordering::padding);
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
  return StreamWriter(matrix, StreamShape(input)).layout_in_tiles();
}

/// Small tiles overlap better and are padded more, so tiles shrink while that saves cycles.
Layout make_dataflow(const LayoutInput& input) {
  const CsrPattern matrix(input);
  StreamShape whole(input);
  whole.keeps_x = true;
  auto best = std::make_unique<StreamWriter>(matrix, whole);
  std::int64_t fewest = best->phases().cycles;
  const auto gains_by = [&](std::int32_t lower, std::int32_t narrower) {
    StreamShape shape = best->shape();
    shape.pipeline.row_slots = ceil_div(shape.pipeline.row_slots, lower);
    shape.segment = round_up(ceil_div(std::min(shape.segment, std::max(matrix.cols, 1)), narrower),
                             shape.vector);
    auto other = std::make_unique<StreamWriter>(matrix, shape);
    const std::int64_t cycles = other->phases().cycles;
    if (cycles >= fewest) {
      return false;
    }
    best = std::move(other);
    fewest = cycles;
    return true;
  };
  while (gains_by(2, 1) || gains_by(1, 2) || gains_by(8, 1) || gains_by(3, 1) || gains_by(2, 2)) {
  }
  return best->layout_in_phases();
}

}  // namespace clsweep
