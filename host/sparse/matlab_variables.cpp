// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/matlab_variables.hpp"

#include <algorithm>
#include <cmath>

#include "arrays/excerpt.hpp"
#include "arrays/value_range.hpp"
#include "sparse/limits.hpp"
#include "sparse/words.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"

namespace clsweep {
namespace {

constexpr std::string_view suitesparse_matrix = "Problem.A";

/// MATLAB stores no zeros, so SuiteSparse keeps the pattern of the explicit ones here.
constexpr std::string_view suitesparse_zeros = "Problem.Zeros";

int preference(const MatlabVariable& variable, std::string_view wanted) {
  if (variable.name == wanted && !wanted.empty()) {
    return 6;
  }
  if (variable.name == suitesparse_matrix) {
    return 5;
  }
  if (variable.rows > 1 && variable.cols > 1) {
    return variable.sparse ? 4 : 3;
  }
  if (variable.rows == 0 || variable.cols == 0) {
    return 0;
  }
  return variable.rows > 1 || variable.cols > 1 ? 2 : 1;
}

void require_fitting_entries(std::string_view place, const Csr& matrix, ElementType precision) {
  const auto misfit = std::find_if(matrix.values.begin(), matrix.values.end(),
                                   [&](double value) { return !fits(value, precision); });
  if (misfit != matrix.values.end()) {
    const auto entry = misfit - matrix.values.begin();
    const auto& starts = matrix.row_starts;
    refuse("{}: found {} at ({}, {}), expected {}", place, *misfit,
           std::upper_bound(starts.begin(), starts.end(), entry) - starts.begin(),
           matrix.columns[entry] + 1,
           fitting_value(std::isfinite(*misfit) ? precision : ElementType::f64));
  }
}

}  // namespace

std::string MatlabVariables::place_of(const MatlabVariable& variable) const {
  constexpr std::size_t longest_name = 200;
  return fmt::format("{}({})", file_, printable(variable.name.substr(0, longest_name)));
}

void MatlabVariables::offer(const MatlabVariable& variable, const Loader& load) {
  ++offered_;
  if (variable.name == suitesparse_zeros && variable.sparse && !variable.complex) {
    zeros_ = loaded(variable, load);
  } else if (variable.name.starts_with("Problem.") && variable.name != suitesparse_matrix) {
    pass_over(variable.name);
  } else if (!best_ || preference(variable, wanted_) > preference(best_->variable, wanted_)) {
    best_.reset();  // Its memory is free before the next is checked.
    best_ = loaded(variable, load);
    equals_ = {variable.name};
  } else if (preference(variable, wanted_) == preference(best_->variable, wanted_)) {
    equals_.push_back(variable.name);
  }
}

MatlabVariables::Loaded MatlabVariables::loaded(const MatlabVariable& variable,
                                                const Loader& load) const {
  if (std::min(variable.rows, variable.cols) < 0 ||
      std::max(variable.rows, variable.cols) > max_index) {
    refuse("{}: found {} rows and {} columns, expected 0 to {} (the limit of 32-bit indices)",
           place_of(variable), variable.rows, variable.cols, max_index);
  }
  require_capacity(place_of(variable), variable.rows,
                   variable.sparse ? 0 : variable.rows * variable.cols);
  return {variable, variable.complex ? Csc() : load()};
}

Csr MatlabVariables::take_matrix(ElementType precision) {
  if (!best_) {
    refuse("{}: found {}, expected Problem.A or a numeric variable of two dimensions", file_,
           others_.empty() ? "no variables" : "only " + first_names(others_));
  }
  if (equals_.size() > 1) {
    refuse("{}: found the variables {}, expected one matrix (save it alone: save('a.mat', 'A'))",
           file_, first_names(equals_));
  }
  const MatlabVariable variable = best_->variable;
  // A matrix may hide in a cell or a nested struct, beside a size or a tolerance.
  if (preference(variable, wanted_) <= 1 && !others_.empty()) {
    refuse("{}: found only the number {} beside {}, expected a matrix (save it alone)", file_,
           excerpt(variable.name), first_names(others_));
  }
  if (variable.complex) {
    refuse("{}: found complex values, expected real ones (save real(A) or abs(A))",
           place_of(variable));
  }
  Csr matrix;
  if (variable.sparse) {
    std::vector<Triplets> blocks = sparse_entries(std::move(*best_));
    if (zeros_ && variable.name == suitesparse_matrix) {
      if (zeros_->variable.rows != variable.rows || zeros_->variable.cols != variable.cols) {
        refuse("{}: found {} rows and {} columns, expected those of Problem.A",
               place_of(zeros_->variable), zeros_->variable.rows, zeros_->variable.cols);
      }
      std::fill(zeros_->arrays.values.begin(), zeros_->arrays.values.end(), 0);
      for (Triplets& block : sparse_entries(std::move(*zeros_))) {
        blocks.push_back(std::move(block));
      }
    }
    matrix = assemble_blocks(static_cast<std::int32_t>(variable.rows),
                             static_cast<std::int32_t>(variable.cols), std::move(blocks));
  } else {
    matrix = from_full(std::move(*best_));
  }
  require_fitting_entries(place_of(variable), matrix, precision);
  if (const std::size_t count = offered_ + others_.size();
      count > 1 && variable.name != suitesparse_matrix && variable.name != wanted_) {
    note("{}: of its {} variables, {} is read", file_, count, excerpt(variable.name));
  }
  return matrix;
}

std::vector<Triplets> MatlabVariables::sparse_entries(Loaded sparse) const {
  const Csc arrays = std::move(sparse.arrays);
  const std::string place = place_of(sparse.variable);
  const auto& starts = arrays.column_starts;
  if (std::ssize(starts) != sparse.variable.cols + 1) {
    refuse("{}: found {} column pointers, expected {}", place, starts.size(),
           sparse.variable.cols + 1);
  }
  // The arrays may have spare room at their ends.
  const std::int64_t held = std::min(std::ssize(arrays.rows), std::ssize(arrays.values));
  if (starts.front() != 0 || starts.back() > held ||
      !std::is_sorted(starts.begin(), starts.end())) {
    refuse("{}: found damaged column pointers, expected them to ascend from 0 to at most {}", place,
           held);
  }
  for (std::int32_t entry = 0; entry < starts.back(); ++entry) {
    if (arrays.rows[entry] < 0 || arrays.rows[entry] >= sparse.variable.rows) {
      refuse("{}: found the row index {}, expected 0 to {}", place, arrays.rows[entry],
             sparse.variable.rows - 1);
    }
  }
  return entries_of(arrays);
}

Csr MatlabVariables::from_full(Loaded full) const {
  const std::vector<double> by_columns = std::move(full.arrays.values);
  const auto rows = static_cast<std::size_t>(full.variable.rows);
  const auto cols = static_cast<std::size_t>(full.variable.cols);
  if (by_columns.size() != rows * cols) {
    refuse("{}: found {} values, expected {} for {} rows and {} columns", place_of(full.variable),
           by_columns.size(), rows * cols, rows, cols);
  }
  std::vector<double> by_rows(by_columns.size());
  for (std::size_t index = 0; index < by_rows.size(); ++index) {
    by_rows[index] = by_columns[index % cols * rows + index / cols];
  }
  return full_matrix(static_cast<std::int32_t>(rows), static_cast<std::int32_t>(cols),
                     std::move(by_rows));
}

}  // namespace clsweep
