// SPDX-License-Identifier: BSD-3-Clause
// Solves Poisson's equation on a cube, and then again with other coefficients.
#include <algorithm>
#include <iostream>
#include <string>

#include "device_cg.hpp"

namespace {

struct Poisson {
  explicit Poisson(int side) {
    for (int row = 0; row < side * side * side; ++row) {
      // A row's columns must rise.
      for (const int stride : {side * side, side, 1}) {
        if (row / stride % side > 0) {
          add(row - stride, -1);
        }
      }
      add(row, 6);
      for (const int stride : {1, side, side * side}) {
        if (row / stride % side < side - 1) {
          add(row + stride, -1);
        }
      }
      starts.push_back(static_cast<int>(columns.size()));
    }
  }

  void add(int column, double value) {
    columns.push_back(column);
    values.push_back(value);
  }

  /// The norm of b - A x over that of b, by a plain loop on the host.
  double residual(std::span<const double> x, std::span<const double> b) const {
    double squares = 0;
    for (std::size_t row = 0; row < b.size(); ++row) {
      double rest = b[row];
      for (int at = starts[row]; at < starts[row + 1]; ++at) {
        rest -= values[at] * x[columns[at]];
      }
      squares += rest * rest;
    }
    return std::sqrt(squares / std::inner_product(b.begin(), b.end(), b.begin(), 0.0));
  }

  std::vector<int> starts{0};
  std::vector<int> columns;
  std::vector<double> values;
};

void solve_twice(const char* design, int side) {
  if (side < 1 || side > 600) {
    throw std::runtime_error("the side must be from 1 to 600");
  }
  clsweep_set_driver_defaults();
  const cl::Device device = cl::Device::getDefault();
  const cl::CommandQueue queue(cl::Context(device), device);

  Poisson matrix(side);
  const std::vector<double> b(matrix.starts.size() - 1, 1.0);
  cg::Solver solver(queue, design, {matrix.starts, matrix.columns, matrix.values});
  const auto solve = [&] {
    const cg::Solution solution = solver.solve(b, 1e-10, 10'000);
    std::cout << solution.iterations << " iterations, residual " << matrix.residual(solution.x, b)
              << '\n';
  };
  solve();
  std::ranges::replace(matrix.values, 6.0, 7.0);
  solver.update(matrix.values);
  solve();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: cg DESIGN SIDE, where DESIGN is the folder of an SpMV design in f64\n";
    return 2;
  }
  try {
    solve_twice(argv[1], std::stoi(argv[2]));
  } catch (const std::exception& error) {
    std::cerr << "cg: " << error.what() << '\n';
    return 1;
  }
}
