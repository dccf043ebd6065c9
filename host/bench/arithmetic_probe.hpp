// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <vector>

#include "arrays/array.hpp"
#include "runtime/session.hpp"

namespace clsweep {

/// Kernels that only multiply and add, on the ordinary units or on the matrix units.
class ArithmeticProbe {
 public:
  ArithmeticProbe(const Session& session, ElementType precision, bool on_matrix_units);

  /// Measures every kernel and returns the highest rate.
  double gflops();

 private:
  struct Candidate {
    cl::Kernel kernel;
    double flops = 0;  ///< The flops of one work-item in one chain and one round.
    int rounds = 1;
  };

  void add(const char* source, const std::string& options, double flops);
  double run_ms(Candidate& candidate) const;

  const Session& session_;
  cl::Buffer sink_;
  std::size_t groups_;
  std::vector<Candidate> candidates_;
};

}  // namespace clsweep
