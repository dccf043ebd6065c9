// SPDX-License-Identifier: BSD-3-Clause
#include "operations/signature.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "model/interface.hpp"
#include "operations/operands.hpp"
#include "sparse/dense.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace clsweep {
namespace {

const fs::path* file_of(const Recipe& recipe, std::string_view operand) {
  const auto found = recipe.options.files.find(operand);
  return found != recipe.options.files.end() ? &found->second : nullptr;
}

/// The operation reads its values again, and decides then whether some may be missing.
Array read_operand(const std::string& name, const fs::path& file, ElementType type) {
  return naming_file("operand " + name,
                     [&] { return read_dense(file, type, name, Missing::allowed); });
}

/// Collects what is said of each dimension, and by whom.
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

  void state(const std::string& operand, const Signature::Axes& axes, const fs::path& file,
             Shape shape) {
    const std::string source = fmt::format("operand {} in {}", operand, file.string());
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
  for (const Signature::Values& operand : signature.values) {
    operands.emplace_back(operand.name);
  }
  for (const Signature::Indices& operand : signature.indices) {
    operands.emplace_back(operand.name);
  }
  for (const auto& [dimension, size] : signature.defaults) {
    sizes.emplace_back(dimension);
  }
  require_known_names(options, operands, sizes);
}

void state_graph(Extents& extents, const Signature& signature, const Recipe& recipe,
                 const Csr& graph) {
  if (signature.graph_rows.empty()) {
    refuse(
        "found a matrix as --input, which this operation does not take; give arrays with "
        "--operand");
  }
  for (const auto& [name, axes, range] : signature.indices) {
    if (name == signature.graph_rows || name == signature.graph_columns) {
      if (file_of(recipe, name) != nullptr) {
        refuse("found --operand {} beside --input, whose graph gives it", name);
      }
      extents.state(axes.front(), graph.nnz(), "the graph");
      extents.state(range, name == signature.graph_rows ? graph.rows : graph.cols, "the graph");
    }
  }
  extents.state("rows", graph.rows, "the graph");
  extents.state("cols", graph.cols, "the graph");
  extents.state("nnz", graph.nnz(), "the graph");
}

Integers dimensions_of(const Signature& signature, const Recipe& recipe) {
  Extents extents;
  if (recipe.matrix) {
    state_graph(extents, signature, recipe, *recipe.matrix);
  }
  for (const auto& [dimension, size] : recipe.options.sizes) {
    extents.state(dimension, size, "--size");
  }
  for (const auto& [name, axes] : signature.values) {
    if (const fs::path* file = file_of(recipe, name)) {
      const ElementType type = signature.type_of(name, recipe.precision);
      extents.state(name, axes, *file, read_operand(name, *file, type).shape());
    }
  }
  Integers implied = signature.defaults;
  for (const auto& [name, axes, range] : signature.indices) {
    if (const fs::path* file = file_of(recipe, name)) {
      const Array given = read_operand(name, *file, ElementType::i32);
      extents.state(name, axes, *file, given.shape());
      // The output ends at its largest index; a generated operand grows to hold it.
      // G, the gradient of an output, has that output's shape.
      const auto has_it = [&dimension = range](const Signature::Values& operand) {
        return operand.name != "G" && std::ranges::count(operand.axes, dimension) > 0;
      };
      const bool scattered = std::ranges::none_of(signature.values, has_it);
      std::int64_t& extent = implied[range] = scattered ? 0 : implied[range];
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

Array read_indices(const Signature::Indices& operand, const fs::path& file,
                   const Integers& dimensions) {
  const Shape shape = shape_of(operand.axes, dimensions);
  const Array given = read_operand(operand.name, file, ElementType::i32);
  const auto indices = given.as<std::int32_t>();
  const std::int64_t extent = dimensions.at(operand.range);
  const auto stray =
      std::ranges::find_if(indices, [&](std::int32_t at) { return at < 0 || at >= extent; });
  if (stray != indices.end()) {
    const std::int64_t at = stray - indices.begin();
    const Shape position = shape.size() == 2 ? Shape{at / shape[1], at % shape[1]} : Shape{at};
    refuse("operand {} in {}: found {} at [{}], expected an index from 0 and below {} = {}",
           operand.name, file.string(), *stray, fmt::join(position, ", "), operand.range, extent);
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
    if (const ElementType type = operand.type.value_or(ElementType::none); is_integer(type)) {
      integer_types[operand.name] = type;
    }
    if (operand.is_written()) {
      outputs.push_back({operand.name, operand.axes});
    } else if (operand.is_structure()) {
      indices.push_back({operand.name, operand.axes, operand.range});
    } else {
      values.push_back({operand.name, operand.axes});
    }
  }
}

ElementType Signature::type_of(std::string_view operand, ElementType precision) const {
  const auto found = integer_types.find(operand);
  return found != integer_types.end() ? found->second : precision;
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

Work work_from(const Signature& signature, const Recipe& recipe) {
  require_known_names(signature, recipe.options);
  Work work;
  work.dimensions = dimensions_of(signature, recipe);
  const auto count = [&](const auto& operand) {
    const double elements = element_count(operand.axes, work.dimensions);
    if (const ElementType type = signature.type_of(operand.name, ElementType::f64);
        is_integer(type)) {
      work.integer_bytes += elements * static_cast<double>(size_of(type));
    } else {
      work.values += elements;
    }
    return elements;
  };
  std::ranges::for_each(signature.outputs, count);
  std::ranges::for_each(signature.values, count);
  for (const Signature::Indices& operand : signature.indices) {
    if (count(operand) > 0 && work.dimensions.at(operand.range) == 0 &&
        file_of(recipe, operand.name) == nullptr) {
      refuse("found {} = 0, expected at least 1 for {} to index", operand.range, operand.name);
    }
  }
  return work;
}

Work work_from_positive(const Signature& signature, const Recipe& recipe) {
  Work work = work_from(signature, recipe);
  for (const auto& [dimension, size] : work.dimensions) {
    if (size == 0) {
      refuse("found {} = 0, expected at least 1", dimension);
    }
  }
  return work;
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

Arrays index_operands(const Signature& signature, const Recipe& recipe,
                      const Integers& dimensions) {
  Arrays operands;
  for (const Signature::Indices& operand : signature.indices) {
    const std::string& name = operand.name;
    if (recipe.matrix && name == signature.graph_rows) {
      operands[name] = rows_of_entries(*recipe.matrix);
    } else if (recipe.matrix && name == signature.graph_columns) {
      operands[name] = Array(recipe.matrix->columns);
    } else if (const fs::path* file = file_of(recipe, name)) {
      operands[name] = read_indices(operand, *file, dimensions);
    } else {
      operands[name] = uniform_indices(recipe, name, shape_of(operand.axes, dimensions),
                                       static_cast<std::uint32_t>(dimensions.at(operand.range)));
    }
  }
  return operands;
}

}  // namespace clsweep
