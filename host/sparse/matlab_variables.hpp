// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "arrays/array.hpp"
#include "sparse/csr.hpp"
#include "sparse/stored_forms.hpp"

namespace clsweep {

/// A numeric variable of two dimensions in a MAT-file, or such a field of a struct: "Problem.A".
struct MatlabVariable {
  std::string name;
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  bool sparse = false;
  bool complex = false;
};

/// Finds the matrix among a MAT-file's variables, whichever version the file has. That is
/// SuiteSparse's Problem.A, or else the only one of the first kind that there is: sparse matrices,
/// full matrices, vectors, scalars.
class MatlabVariables {
 public:
  /// Gives a variable's arrays unchecked. A full one has only values, column by column.
  using Loader = std::function<Csc()>;

  /// A variable named `wanted` comes before all others.
  MatlabVariables(std::string file, std::string_view wanted)
      : file_(std::move(file)), wanted_(wanted) {}

  /// What messages call the variable: "FILE(NAME)".
  std::string place_of(const MatlabVariable& variable) const;

  /// Calls `load` only if the variable may be needed.
  void offer(const MatlabVariable& variable, const Loader& load);

  /// For text, cells and the like, which cannot be the matrix.
  void pass_over(const std::string& name) { others_.push_back(name); }

  /// Notes which variable it took, unless that is evident.
  Csr take_matrix(ElementType precision);

 private:
  struct Loaded {
    MatlabVariable variable;
    Csc arrays;
  };

  Loaded loaded(const MatlabVariable& variable, const Loader& load) const;
  std::vector<Triplets> sparse_entries(Loaded sparse) const;
  Csr from_full(Loaded full) const;

  std::string file_;
  std::string wanted_;
  std::optional<Loaded> best_;
  std::optional<Loaded> zeros_;
  std::vector<std::string> equals_;  ///< the best and those of its kind
  std::vector<std::string> others_;
  std::size_t offered_ = 0;
};

}  // namespace clsweep
