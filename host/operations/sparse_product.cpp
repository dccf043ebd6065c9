// SPDX-License-Identifier: BSD-3-Clause
#include "operations/sparse_product.hpp"

#include <algorithm>

#include "csr_gen/generators.hpp"
#include "operations/operands.hpp"
#include "operations/rounding.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"

namespace clsweep {
namespace {

constexpr std::size_t elements_per_task = 4096;

/// Describes the rows' lengths, which decide much of what variant wins.
std::string describe_rows(std::vector<std::int32_t> lengths, std::int64_t nnz) {
  const auto empty = std::ranges::count(lengths, 0);
  lengths.resize(std::max<std::size_t>(lengths.size(), 1));  // Without rows, every figure is 0.
  const auto rows = static_cast<double>(lengths.size());
  const double mean = static_cast<double>(nnz) / rows;
  double squares = 0;
  for (const std::int32_t length : lengths) {
    squares += (length - mean) * (length - mean);
  }
  const auto [shortest, longest] = std::ranges::minmax(lengths);
  const auto median = lengths.begin() + std::ssize(lengths) / 2;
  std::ranges::nth_element(lengths, median);
  return fmt::format(
      "row lengths: min {}, median {}, mean {:.1f}, max {}, deviation {:.1f}; {} empty rows",
      shortest, *median, mean, longest, std::sqrt(squares / rows), empty);
}

template <typename Real>
Expectation sparse_product(const Arrays& operands, const std::string& factor,
                           const std::string& output, bool of_integers) {
  const auto starts = operands.at("Ap").as<std::int32_t>();
  const auto columns = operands.at("Aj").as<std::int32_t>();
  const auto values = operands.at("Ax").as<Real>();
  const auto dense = operands.at(factor).as<Real>();
  const auto first =
      operands.contains(output) ? operands.at(output).as<Real>() : std::span<const Real>();
  Shape shape = operands.at(factor).shape();
  shape.front() = std::ssize(starts) - 1;
  const std::size_t width = shape.size() == 2 ? shape[1] : 1;

  std::vector<double> expected((starts.size() - 1) * width);
  std::vector<double> bounds(expected.size());
  parallel_each(expected.size(), elements_per_task, [&](std::size_t element) {
    const std::size_t row = element / width;
    const std::size_t column = element % width;
    ReferenceSum<Real> sum(first.empty() ? 0 : first[element]);
    for (std::int32_t entry = starts[row]; entry < starts[row + 1]; ++entry) {
      sum.add_product(values[entry], dense[columns[entry] * width + column]);
    }
    if (!(sum.magnitude() <= std::numeric_limits<Real>::max())) {
      refuse("the terms of {}[{}] add up to {:g} in absolute value, which overflows {}", output,
             element, sum.magnitude(), name_of(element_type_of<Real>()));
    }
    const bool exact = of_integers && sum.magnitude() <= sum.largest_exact_integer;
    expected[element] = sum.value();
    bounds[element] = exact ? 0 : sum.bound();
  });
  if (std::ranges::all_of(bounds, [](double bound) { return bound == 0; })) {
    bounds = std::vector{0.0};
  }
  return {Array(std::move(expected)).reshaped(shape), Array(std::move(bounds))};
}

}  // namespace

Integers sparse_dimensions(const Ingredients& ingredients, std::int64_t default_rows,
                           std::int64_t default_cols,
                           std::int64_t (*default_nnz)(std::int64_t, std::int64_t)) {
  const OperandOptions& options = ingredients.options;
  if (const std::optional<Csr>& matrix = ingredients.matrix) {
    for (const char* name : {"m", "k", "nnz"}) {
      if (options.sizes.contains(name)) {
        refuse("found --size {} beside --input, whose matrix has its own size", name);
      }
    }
    return {{"rows", matrix->rows}, {"cols", matrix->cols}, {"nnz", matrix->nnz()}};
  }
  const std::int64_t rows = size_or(options, "m", default_rows);
  const std::int64_t cols = size_or(options, "k", default_cols);
  const std::int64_t nnz = size_or(options, "nnz", default_nnz(rows, cols));
  if (nnz > rows * cols) {
    refuse("--size: found nnz={}, expected at most {} x {}", nnz, rows, cols);
  }
  return {{"rows", rows}, {"cols", cols}, {"nnz", nnz}};
}

std::uint32_t add_sparse_operand(Case& result, Ingredients& ingredients) {
  const auto rows = static_cast<std::int32_t>(result.dimensions.at("rows"));
  const auto cols = static_cast<std::int32_t>(result.dimensions.at("cols"));
  const std::int64_t nnz = result.dimensions.at("nnz");
  Csr matrix = ingredients.matrix ? std::move(*ingredients.matrix)
                                  : uniform_matrix(rows, cols, nnz, ingredients.options.seed);
  std::vector<std::int32_t> lengths(matrix.rows);
  std::ranges::transform(std::span(matrix.row_starts).subspan(1), matrix.row_starts,
                         lengths.begin(), std::minus());
  const double longest = lengths.empty() ? 0 : std::ranges::max(lengths);
  result.summary = fmt::format("{} x {}, {} entries; {}", rows, cols, nnz,
                               describe_rows(std::move(lengths), nnz));

  Arrays& real = result.real.operands;
  real["Ap"] = Array(std::move(matrix.row_starts));
  real["Aj"] = Array(std::move(matrix.columns));
  result.exact.operands = real;
  if (file_of(ingredients, "Ax") != nullptr) {
    real["Ax"] = real_operand(ingredients, "Ax", {nnz});
  } else if (ingredients.precision == ElementType::f32) {
    real["Ax"] = Array(std::vector<float>(matrix.values.begin(), matrix.values.end()));
  } else {
    real["Ax"] = Array(std::vector<double>(matrix.values.begin(), matrix.values.end()));
  }
  const std::uint32_t largest = largest_exact_factor(ingredients.precision, longest + 1);
  result.exact.operands["Ax"] = integer_operand(ingredients, "Ax", {nnz}, largest);
  return largest;
}

void add_sparse_product(Case& result, const Ingredients& ingredients, const std::string& dense,
                        const std::string& output) {
  const auto product =
      ingredients.precision == ElementType::f32 ? sparse_product<float> : sparse_product<double>;
  result.real.outputs[output] = product(result.real.operands, dense, output, false);
  result.exact.outputs[output] = product(result.exact.operands, dense, output, true);
  add_mixed_values(result, ingredients, output, [&](const Arrays& operands) {
    return product(operands, dense, output, true).values;
  });
}

}  // namespace clsweep
