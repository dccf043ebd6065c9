// SPDX-License-Identifier: BSD-3-Clause
#include "operations/signature.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "operations/operands.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace clsweep {
namespace {

ElementType type_of(const Operand& operand, ElementType precision) {
  const ElementType type = operand.type.value_or(ElementType::none);
  return is_integer(type) ? type : precision;
}

/// Allows NaN here, since each operation decides later whether values may be missing.
Array read_given(const Ingredients& ingredients, const std::string& name, ElementType type) {
  return naming_file("operand " + name,
                     [&] { return read_operand(ingredients, name, type, Missing::allowed); });
}

/// Collects each dimension's extent and where it was stated, and refuses a contradiction.
class Extents {
 public:
  void state(const std::string& dimension, std::int64_t extent, const std::string& source) {
    const auto [known, is_new] = extents_.try_emplace(dimension, extent);
    if (is_new) {
      sources_[dimension] = source;
    } else if (known->second != extent) {
      refuse("{}: found {} = {}, expected {} as in {}", source, dimension, extent, known->second,
             sources_[dimension]);
    }
  }

  void state(const Operand& operand, const fs::path& file, Shape shape) {
    const Signature::Axes& axes = operand.axes;
    const std::string source = fmt::format("operand {} in {}", operand.name, file.string());
    // A vector saved as one column or one row is still that vector.
    if (axes.size() == 1 && shape.size() == 2 && (shape[0] == 1 || shape[1] == 1)) {
      shape = {shape[0] * shape[1]};
    }
    const auto fits = [](const Expression& axis, std::int64_t extent) {
      return is_name(axis) || evaluate(axis, {}) == extent;
    };
    if (!std::ranges::equal(axes, shape, fits)) {
      refuse("{}: found the shape ({}), expected ({})", source, fmt::join(shape, ", "),
             fmt::join(axes, ", "));
    }
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      if (is_name(axes[axis])) {
        state(axes[axis], shape[axis], source);
      }
    }
  }

  Integers known() const { return extents_; }

 private:
  Integers extents_;
  std::map<std::string, std::string> sources_;
};

void require_known_names(const Signature& signature, const OperandOptions& options) {
  std::vector<std::string_view> operands;
  std::vector<std::string_view> sizes;
  std::ranges::transform(signature.values, std::back_inserter(operands), &Operand::name);
  std::ranges::transform(signature.indices, std::back_inserter(operands), &Operand::name);
  for (const auto& [dimension, size] : signature.defaults) {
    sizes.emplace_back(dimension);
  }
  require_known_names(options, operands, sizes);
}

void state_graph(Extents& extents, const Signature& signature, const Ingredients& ingredients,
                 const Csr& graph) {
  if (signature.graph_rows.empty()) {
    refuse(
        "found a matrix as --input, which this operation does not take; give arrays with "
        "--operand");
  }
  for (const Operand& operand : signature.indices) {
    const std::string& name = operand.name;
    if (name == signature.graph_rows || name == signature.graph_columns) {
      if (file_of(ingredients, name) != nullptr) {
        refuse("found --operand {} beside --input, whose graph gives it", name);
      }
      extents.state(operand.axes.front(), graph.nnz(), "the graph");
      extents.state(operand.range, name == signature.graph_rows ? graph.rows : graph.cols,
                    "the graph");
    }
  }
  extents.state("rows", graph.rows, "the graph");
  extents.state("cols", graph.cols, "the graph");
  extents.state("nnz", graph.nnz(), "the graph");
}

Integers dimensions_of(const Signature& signature, const Ingredients& ingredients) {
  Extents extents;
  if (ingredients.matrix) {
    state_graph(extents, signature, ingredients, *ingredients.matrix);
  }
  for (const auto& [dimension, size] : ingredients.options.sizes) {
    extents.state(dimension, size, "--size");
  }
  for (const Operand& operand : signature.values) {
    if (const fs::path* file = file_of(ingredients, operand.name)) {
      const ElementType type = type_of(operand, ingredients.precision);
      extents.state(operand, *file, read_given(ingredients, operand.name, type).shape());
    }
  }
  Integers implied = signature.defaults;
  for (const Operand& operand : signature.indices) {
    if (const fs::path* file = file_of(ingredients, operand.name)) {
      const Array given = read_given(ingredients, operand.name, ElementType::i32);
      extents.state(operand, *file, given.shape());
      // An output ends at the largest index, and a generated input grows to reach that index.
      // G, the gradient of an output, has that output's shape.
      const bool gathers = std::ranges::any_of(signature.values, [&](const Operand& input) {
        return input.name != "G" && std::ranges::count(input.axes, operand.range) > 0;
      });
      std::int64_t& extent = implied[operand.range] = gathers ? implied[operand.range] : 0;
      for (const std::int64_t index : given.as<std::int32_t>()) {
        extent = std::max(extent, index + 1);
      }
    }
  }
  Integers dimensions = extents.known();
  dimensions.merge(implied);
  return dimensions;
}

Array rows_of_entries(const Csr& graph) {
  std::vector<std::int32_t> rows(graph.nnz());
  for (std::int32_t row = 0; row < graph.rows; ++row) {
    std::fill(rows.begin() + graph.row_starts[row], rows.begin() + graph.row_starts[row + 1], row);
  }
  return Array(std::move(rows));
}

Array read_indices(const Operand& operand, const Ingredients& ingredients,
                   const Integers& dimensions) {
  const Shape shape = shape_of(operand.axes, dimensions);
  const Array given = read_given(ingredients, operand.name, ElementType::i32);
  const auto indices = given.as<std::int32_t>();
  const std::int64_t extent = dimensions.at(operand.range);
  const auto stray =
      std::ranges::find_if(indices, [&](std::int32_t at) { return at < 0 || at >= extent; });
  if (stray != indices.end()) {
    const std::int64_t at = stray - indices.begin();
    const Shape position = shape.size() == 2 ? Shape{at / shape[1], at % shape[1]} : Shape{at};
    refuse("operand {} in {}: found {} at [{}], expected an index from 0 and below {} = {}",
           operand.name, file_of(ingredients, operand.name)->string(), *stray,
           fmt::join(position, ", "), operand.range, extent);
  }
  return given.reshaped(shape);
}

}  // namespace

Signature::Signature(std::string_view operation, Integers default_sizes, std::string rows,
                     std::string columns)
    : defaults(std::move(default_sizes)),
      graph_rows(std::move(rows)),
      graph_columns(std::move(columns)) {
  for (const Operand& operand : interface_of(operation, ElementType::none)) {
    std::vector<Operand>& inputs = operand.is_structure() ? indices : values;
    (operand.is_written() ? outputs : inputs).push_back(operand);
  }
}

Shape shape_of(const Signature::Axes& axes, const Integers& dimensions) {
  Shape shape;
  for (const Expression& axis : axes) {
    shape.push_back(evaluate(axis, {dimensions.begin(), dimensions.end()}));
  }
  return shape;
}

double element_count(const Signature::Axes& axes, const Integers& dimensions) {
  const Shape shape = shape_of(axes, dimensions);
  return std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies<>());
}

Work work_from(const Signature& signature, const Ingredients& ingredients) {
  require_known_names(signature, ingredients.options);
  Work work;
  work.dimensions = dimensions_of(signature, ingredients);
  const auto count = [&](const Operand& operand) {
    const double elements = element_count(operand.axes, work.dimensions);
    if (const ElementType type = type_of(operand, ElementType::f64); is_integer(type)) {
      work.integer_bytes += elements * static_cast<double>(size_of(type));
    } else {
      work.values += elements;
    }
    return elements;
  };
  std::ranges::for_each(signature.outputs, count);
  std::ranges::for_each(signature.values, count);
  for (const Operand& operand : signature.indices) {
    if (count(operand) > 0 && work.dimensions.at(operand.range) == 0 &&
        file_of(ingredients, operand.name) == nullptr) {
      refuse("found {} = 0, expected at least 1 for {} to index", operand.range, operand.name);
    }
  }
  return work;
}

Work work_from_positive(const Signature& signature, const Ingredients& ingredients) {
  Work work = work_from(signature, ingredients);
  for (const auto& [dimension, size] : work.dimensions) {
    if (size == 0) {
      refuse("found {} = 0, expected at least 1", dimension);
    }
  }
  return work;
}

std::function<Work(const Ingredients&)> counting_items(const Signature& signature,
                                                       const Signature::Axes& axes,
                                                       const std::string& unit) {
  return [=](const Ingredients& ingredients) {
    Work work = work_from_positive(signature, ingredients);
    work.items = element_count(axes, work.dimensions);
    work.unit = unit;
    return work;
  };
}

void require_room(const Case& result, const Signature& signature) {
  const auto elements_of = [&](const auto& operands) {
    Integers elements;
    for (const auto& operand : operands) {
      const double count = element_count(operand.axes, result.dimensions);
      elements[operand.name] = static_cast<std::int64_t>(std::min(count, 0x1p62));
    }
    return elements;
  };
  Integers inputs = elements_of(signature.values);
  inputs.merge(elements_of(signature.indices));
  require_room(result, elements_of(signature.outputs), inputs);
}

Arrays index_operands(const Signature& signature, const Ingredients& ingredients,
                      const Integers& dimensions) {
  Arrays operands;
  for (const Operand& operand : signature.indices) {
    const std::string& name = operand.name;
    if (ingredients.matrix && name == signature.graph_rows) {
      operands[name] = rows_of_entries(*ingredients.matrix);
    } else if (ingredients.matrix && name == signature.graph_columns) {
      operands[name] = Array(ingredients.matrix->columns);
    } else if (file_of(ingredients, name) != nullptr) {
      operands[name] = read_indices(operand, ingredients, dimensions);
    } else {
      operands[name] = uniform_indices(ingredients, name, shape_of(operand.axes, dimensions),
                                       static_cast<std::uint32_t>(dimensions.at(operand.range)));
    }
  }
  return operands;
}

}  // namespace clsweep
