// SPDX-License-Identifier: BSD-3-Clause
#include "runtime/layouts/layout.hpp"

#include "model/properties.hpp"
#include "runtime/host_arrays.hpp"
#include "runtime/layouts/scatter_layouts.hpp"
#include "runtime/layouts/sparse_layouts.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace clsweep {
namespace {

template <typename Map>
const auto& required(const Map& map, std::string_view kind, std::string_view name) {
  const auto found = map.find(name);
  if (found == map.end()) {
    refuse("found no {} named {}, only {}", kind, name, map.empty() ? "none" : list_keys(map));
  }
  return found->second;
}

template <typename Map>
void add_with_prefix(Map& all, const std::string& prefix, const Map& more) {
  for (const auto& [name, value] : more) {
    all.emplace(prefix + name, value);
  }
}

std::int32_t in_range(std::string_view name, std::int64_t value, std::int64_t least,
                      std::int64_t most) {
  if (value < least || value > most) {
    refuse("found {} = {}, expected {} to {}", name, value, least, most);
  }
  return static_cast<std::int32_t>(value);
}

template <typename From, typename To>
void gather(const Reordering& reordering, std::span<const From> source, To* moved) {
  const auto positions = reordering.positions.as<std::int32_t>();
  const To* background =
      reordering.background.size() > 0 ? reordering.background.as<To>().data() : nullptr;
  const auto move = [=](std::size_t begin, std::size_t end) {
    for (std::size_t index = begin; index < end; ++index) {
      if (positions[index] != Reordering::padding) {
        moved[index] = static_cast<To>(source[positions[index]]);
      } else {
        moved[index] = background != nullptr ? background[index] : To();
      }
    }
  };
  const std::size_t length = positions.size() / reordering.streams;
  parallel_ranges(length, reordering.streams > 1 ? 1 << 10 : 1 << 19,
                  [&](std::size_t begin, std::size_t end) {
                    for (std::size_t stream = 0; stream < reordering.streams; ++stream) {
                      move(stream * length + begin, stream * length + end);
                    }
                  });
}

}  // namespace

std::int32_t LayoutInput::dimension(std::string_view name) const {
  return in_range(name, required(given_.dimensions, "dimension", name), 0, max_index);
}

std::span<const std::int32_t> LayoutInput::indices(std::string_view operand) const {
  return required(given_.arrays, "operand", operand).as<std::int32_t>();
}

std::size_t LayoutInput::size_of_operand(std::string_view operand) const {
  return required(given_.arrays, "operand", operand).size();
}

std::int32_t LayoutInput::parameter(std::string_view name, std::int32_t least,
                                    std::int32_t most) const {
  return in_range(name, required(parameters_, "layout parameter", name), least, most);
}

bool LayoutInput::rely_on(const char* property, Layout& layout) const {
  const bool holds = parameters_.contains("use_values") && parameter("use_values", 0, 1) == 1 &&
                     (!given_.allowed || given_.allowed->contains(property)) &&
                     size_of_operand("Ax") == size_of_operand("Aj") &&
                     has_property(property, given_.dimensions, given_.arrays);
  if (holds) {
    layout.properties.emplace(property);
  }
  return holds;
}

Layout make_layout(std::string_view name, const LayoutInput& input) {
  static const std::map<std::string_view, Layout (*)(const LayoutInput&)> layouts = {
      {"edge_pieces", make_edge_pieces},
      {"term_groups", make_term_groups},
      {"term_cells", make_term_cells},
      {"monomials", make_monomials},
      {"merge_tiles", make_merge_tiles},
      {"packed", make_packed},
      {"row_tasks", make_row_tasks},
      {"row_tiles", make_row_tiles},
      {"sell", make_sell},
      {"flagged", make_flagged},
      {"sliced", make_sliced},
      {"row_pieces", make_row_pieces},
      {"hybrid", make_hybrid},
      {"stream", make_stream},
      {"dataflow", make_dataflow},
      {"transposed", make_transposed},
  };
  return required(layouts, "layout", name)(input);
}

Integers parameters_of(const LayoutUse& use, const Design& design, const Integers& dimensions) {
  const Scope names = design.names(dimensions);
  Integers parameters;
  for (const auto& [name, expression] : use.parameters) {
    parameters[name] = evaluate(expression, names);
  }
  return parameters;
}

Layout lay_out(const Design& design, const Operands& operands) {
  Layout all;
  for (const LayoutUse& use : design.layouts) {
    const Layout layout = make_layout(
        use.name, {operands, parameters_of(use, design, operands.dimensions), use.operands});
    add_with_prefix(all.dimensions, use.prefix, layout.dimensions);
    add_with_prefix(all.tables, use.prefix, layout.tables);
    add_with_prefix(all.reorderings, use.prefix, layout.reorderings);
    all.properties.insert(layout.properties.begin(), layout.properties.end());
    all.schedule = all.schedule ? all.schedule : layout.schedule;
  }
  return all;
}

void reorder_into(const Reordering& reordering, const Array& operand, char* memory) {
  if (reordering.narrows) {
    gather(reordering, operand.as<double>(), reinterpret_cast<float*>(memory));
    return;
  }
  visit_elements(operand, [&]<typename T>(std::span<const T> source) {
    gather(reordering, source, reinterpret_cast<T*>(memory));
  });
}

Array reorder(const Reordering& reordering, const Arrays& operands) {
  const Array& operand = required(operands, "operand", reordering.operand);
  return array_filled_by(reordering.type_for(operand), reordering.positions.size(),
                         [&](char* memory) { reorder_into(reordering, operand, memory); });
}

void restore_order(const Reordering& reordering, const Array& reordered, char* memory) {
  const auto positions = reordering.positions.as<std::int32_t>();
  visit_elements(reordered, [&]<typename T>(std::span<const T> moved) {
    for (std::size_t index = 0; index < positions.size(); ++index) {
      if (positions[index] != Reordering::padding) {
        reinterpret_cast<T*>(memory)[positions[index]] = moved[index];
      }
    }
  });
}

}  // namespace clsweep
