// SPDX-License-Identifier: BSD-3-Clause
#include "runtime/layouts/scatter_layouts.hpp"

#include <algorithm>
#include <numeric>

#include "runtime/layouts/balance.hpp"
#include "runtime/layouts/csr_pattern.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"

namespace clsweep {
namespace {

/// Writing a piece's result costs about as much as this many edges.
constexpr std::int64_t piece_cost = 8;

struct Segments {
  Indices starts;
  Indices order;
};

/// Sorts positions by key. The sort is stable, which fixes the order of every sum. `label` maps
/// each position to the value that is stored, and is called in rising order.
template <typename Label = std::identity>
Segments counting_sort(std::string_view name, std::span<const std::int32_t> keys,
                       std::int32_t outputs, Label label = {}) {
  // Shifted by one, each count becomes its segment's cursor, and ends as the next one's start.
  Segments segments{Indices(outputs + 2), Indices(keys.size())};
  for (std::size_t at = 0; at < keys.size(); ++at) {
    if (keys[at] < 0 || keys[at] >= outputs) {
      refuse("found {}[{}] = {}, expected 0 to {}", name, at, keys[at], outputs - 1);
    }
    ++segments.starts[keys[at] + 2];
  }
  std::partial_sum(segments.starts.begin(), segments.starts.end(), segments.starts.begin());
  for (std::int32_t at = 0; at < std::ssize(keys); ++at) {
    segments.order[segments.starts[keys[at] + 1]++] = label(at);
  }
  segments.starts.pop_back();
  return segments;
}

Segments sort_by_output(const LayoutInput& input) {
  if (input.operands().empty()) {
    refuse("found a layout without operands, expected at least the indices to sort by");
  }
  const std::string& name = input.operands().front();
  return counting_sort(name, input.indices(name), input.parameter("outputs", 0, max_index - 2));
}

/// Sorts a term's few, random factors, whose comparisons no processor could predict.
void sort_without_branches(std::span<std::int32_t> values) {
  for (std::size_t end = 1; end < values.size(); ++end) {
    for (std::size_t at = end; at > 0; --at) {
      const std::int32_t lesser = std::min(values[at - 1], values[at]);
      values[at] ^= values[at - 1] ^ lesser;
      values[at - 1] = lesser;
    }
  }
}

Layout with_sorted_operands(const LayoutInput& input, const Indices& order) {
  Layout layout;
  for (const std::string& name : std::span(input.operands()).subspan(1)) {
    if (input.size_of_operand(name) != order.size()) {
      refuse("found {} elements in {}, expected {}", input.size_of_operand(name), name,
             order.size());
    }
    layout.reorderings["sorted_" + name] = {name, Array(order)};
  }
  return layout;
}

Layout cut_into_pieces(std::span<const std::int32_t> starts, std::int32_t longest) {
  const auto outputs = static_cast<std::int32_t>(starts.size() - 1);

  Indices piece_starts;
  Indices piece_slots;
  Indices long_outputs;
  Indices spare_starts{0};
  std::vector<std::int64_t> costs;
  std::int32_t spares = 0;
  for (std::int32_t output = 0; output < outputs; ++output) {
    const std::int64_t edges = starts[output + 1] - starts[output];
    const std::int64_t pieces = std::max<std::int64_t>(ceil_div(edges, longest), 1);
    for (std::int64_t piece = 0; piece < pieces; ++piece) {
      piece_starts.push_back(starts[output] + static_cast<std::int32_t>(edges * piece / pieces));
      piece_slots.push_back(piece == 0 ? output : ~spares++);
      costs.push_back(edges / pieces + piece_cost);
    }
    if (pieces > 1) {
      long_outputs.push_back(output);
      spare_starts.push_back(spares);
    }
  }
  piece_starts.push_back(starts.back());

  Layout layout;
  layout.dimensions = {
      {"pieces", piece_slots.size()}, {"spares", spares}, {"longs", long_outputs.size()}};
  layout.tables = {{"piece_starts", Array(std::move(piece_starts))},
                   {"piece_slots", Array(std::move(piece_slots))},
                   {"long_outputs", Array(std::move(long_outputs))},
                   {"spare_starts", Array(std::move(spare_starts))}};
  add_tasks(layout, "task_pieces", balanced_tasks(costs));
  return layout;
}

}  // namespace

Layout make_edge_pieces(const LayoutInput& input) {
  auto [starts, order] = sort_by_output(input);
  Layout layout = cut_into_pieces(starts, input.parameter("longest", 1, max_index));
  layout.reorderings = with_sorted_operands(input, order).reorderings;
  layout.tables["edges"] = Array(std::move(order));
  return layout;
}

Layout make_row_pieces(const LayoutInput& input) {
  return cut_into_pieces(CsrPattern(input).starts, input.parameter("longest", 1, max_index));
}

Layout make_transposed(const LayoutInput& input) {
  const auto starts = input.indices("Ap");
  const auto columns = input.indices("Aj");
  if (starts.empty() || starts.back() != std::ssize(columns)) {
    refuse("Ap must end at the length of Aj");
  }
  std::int32_t row = 0;
  auto [in_starts, sources] =
      counting_sort("Aj", columns, input.dimension("rows"), [&](std::int32_t entry) {
        while (starts[row + 1] <= entry) {
          ++row;
        }
        return row;
      });
  Layout layout;
  layout.tables = {{"in_starts", Array(std::move(in_starts))},
                   {"in_sources", Array(std::move(sources))}};
  return layout;
}

Layout make_term_groups(const LayoutInput& input) {
  auto [starts, order] = sort_by_output(input);
  Layout layout = with_sorted_operands(input, order);
  layout.tables = {{"term_starts", Array(std::move(starts))}};
  return layout;
}

Layout make_term_cells(const LayoutInput& input) {
  const auto planes = input.indices("PW2");
  const auto rows = input.indices("PA");
  const std::int64_t height = input.dimension("NA");
  std::vector<std::uint8_t> has_term(input.dimension("MW") * height);
  for (std::size_t term = 0; term < std::min(planes.size(), rows.size()); ++term) {
    has_term.at(planes[term] * height + rows[term]) = 1;
  }
  Layout layout;
  layout.dimensions = {{"empty_cells", std::ranges::count(has_term, 0)}};
  layout.tables = {{"has_term", Array(std::move(has_term))}};
  return layout;
}

Layout make_monomials(const LayoutInput& input) {
  const std::int32_t block = input.parameter("block", 1, max_index);
  const auto terms = static_cast<std::size_t>(input.dimension("J"));
  const auto degree = static_cast<std::size_t>(input.dimension("K"));
  const auto given = input.indices("P");
  const std::int32_t variables = input.dimension("N");
  if (given.size() != terms * degree || input.size_of_operand("C") != terms) {
    refuse("found {} elements in P, expected J x K, and J in C", given.size());
  }
  Indices factors(given.begin(), given.end());
  for (std::size_t first = 0; first < factors.size(); first += degree) {
    sort_without_branches(std::span(factors).subspan(first, degree));
  }

  // A radix sort, from the last factor to the first.
  Indices order(terms);
  std::iota(order.begin(), order.end(), 0);
  Indices keys(terms);
  for (std::size_t k = degree; k-- > 0;) {
    std::ranges::transform(order, keys.begin(),
                           [&](std::int32_t term) { return factors[term * degree + k] / block; });
    Indices places = counting_sort("P", keys, variables / block + 1).order;
    std::ranges::transform(places, places.begin(), [&](std::int32_t at) { return order[at]; });
    order = std::move(places);
  }
  Indices sorted(factors.size());
  for (std::size_t term = 0; term < terms; ++term) {
    std::copy_n(&factors[order[term] * degree], degree, &sorted[term * degree]);
  }
  Layout layout;
  layout.tables = {{"sorted_P", Array(std::move(sorted))}};
  layout.reorderings["sorted_C"] = {"C", Array(std::move(order))};
  return layout;
}

}  // namespace clsweep
