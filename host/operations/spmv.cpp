// SPDX-License-Identifier: BSD-3-Clause
#include <algorithm>
#include <cmath>

#include "csr_gen/generators.hpp"
#include "operations/operands.hpp"
#include "operations/row_statistics.hpp"
#include "support/error.hpp"
#include "support/memory.hpp"
#include "support/parallel.hpp"
#include "verify/reference_sum.hpp"

namespace clsweep {
namespace {

constexpr std::int64_t default_rows = 100'000;
constexpr std::int64_t default_row_length = 16;
constexpr std::size_t rows_per_task = 4096;

enum class Values { real, integers };

/// y + A x.
template <typename Real>
Expectation reference(const Arrays& operands, Values kind) {
  const auto starts = operands.at("Ap").as<std::int32_t>();
  const auto columns = operands.at("Aj").as<std::int32_t>();
  const auto values = operands.at("Ax").as<Real>();
  const auto x = operands.at("x").as<Real>();
  const auto y = operands.at("y").as<Real>();

  std::vector<double> expected(y.size());
  std::vector<double> bounds(y.size());
  parallel_ranges(y.size(), rows_per_task, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      ReferenceSum<Real> sum(y[row]);
      for (std::int32_t entry = starts[row]; entry < starts[row + 1]; ++entry) {
        sum.add_product(values[entry], x[columns[entry]]);
      }
      if (!(sum.magnitude() <= std::numeric_limits<Real>::max())) {
        refuse("the terms of y[{}] add up to {:g} in absolute value, which overflows {}", row,
               sum.magnitude(), name_of(element_type_of<Real>()));
      }
      const bool exact = kind == Values::integers && sum.magnitude() <= sum.largest_exact_integer;
      expected[row] = sum.value();
      bounds[row] = exact ? 0 : sum.bound();
    }
  });
  return {Array(std::move(expected)), Array(std::move(bounds))};
}

/// The largest integer that A, x and y can all hold while the longest row's sum stays exact.
template <typename Real>
std::uint32_t largest_integer(std::int64_t longest_row) {
  const double largest_product =
      ReferenceSum<Real>::largest_exact_integer / static_cast<double>(longest_row + 1);
  return static_cast<std::uint32_t>(std::clamp(std::sqrt(largest_product), 1.0, 255.0));
}

Csr matrix_of(Problem& problem) {
  const Integers& sizes = problem.options.sizes;
  if (problem.matrix) {
    if (!sizes.empty()) {
      refuse("found --size beside --input, expected one of them: a matrix has its own size");
    }
    return std::move(*problem.matrix);
  }
  if (sizes.contains("k") && sizes.contains("n") && sizes.at("k") != sizes.at("n")) {
    refuse("--size: k and n both name the columns of spmv's matrix, and they differ");
  }
  const auto size = [&](std::string_view name, std::int64_t fallback) {
    return sizes.contains(name) ? sizes.find(name)->second : fallback;
  };
  const std::int64_t cols = size("k", size("n", size("m", default_rows)));
  const std::int64_t rows = size("m", cols);
  return uniform_matrix(static_cast<std::int32_t>(rows), static_cast<std::int32_t>(cols),
                        size("nnz", rows * std::min(cols, default_row_length)),
                        problem.options.seed);
}

template <typename Real>
Case make_case(const Problem& problem, Csr matrix) {
  const std::int64_t rows = matrix.rows;
  const std::int64_t cols = matrix.cols;
  const std::int64_t nnz = matrix.nnz();
  const auto value_bytes = static_cast<std::int64_t>(sizeof(Real));
  // Two value sets, each with its operands, expected values and bounds.
  require_memory(2 * (value_bytes * (nnz + cols + rows) + 16 * rows), "this problem");

  const RowStatistics statistics = row_statistics(matrix.row_starts);
  Case result;
  result.operation = "spmv";
  result.precision = problem.precision;
  result.dimensions = {{"rows", rows}, {"cols", cols}, {"nnz", nnz}};
  result.flops = static_cast<double>(2 * nnz);
  result.bytes = static_cast<double>(4 * (rows + 1) + (4 + value_bytes) * nnz +
                                     value_bytes * (cols + 2 * rows));
  result.summary = fmt::format("{} x {}, {} entries; {}", rows, cols, nnz, describe(statistics));

  Arrays& real = result.real.operands;
  real["Ap"] = Array(std::move(matrix.row_starts));
  real["Aj"] = Array(std::move(matrix.columns));
  real["Ax"] = problem.options.files.contains("Ax")
                   ? real_operand(problem, "Ax", {nnz})
                   : in_precision(matrix.values, problem.precision);
  real["x"] = real_operand(problem, "x", {cols});
  real["y"] = real_operand(problem, "y", {rows});
  result.real.outputs["y"] = reference<Real>(real, Values::real);

  Arrays& exact = result.exact.operands = real;
  for (const char* name : {"Ax", "x", "y"}) {
    exact[name] = integer_operand(problem, name, real[name].shape(),
                                  largest_integer<Real>(statistics.longest));
  }
  result.exact.outputs["y"] = reference<Real>(exact, Values::integers);
  return result;
}

}  // namespace

Case make_spmv_case(Problem problem) {
  require_known_names(problem.options, {"Ax", "x", "y"}, {"m", "k", "n", "nnz"});
  Csr matrix = matrix_of(problem);
  return problem.precision == ElementType::f32 ? make_case<float>(problem, std::move(matrix))
                                               : make_case<double>(problem, std::move(matrix));
}

}  // namespace clsweep
