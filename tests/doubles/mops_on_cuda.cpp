// SPDX-License-Identifier: BSD-3-Clause
// Mops' three CUDA gradients in f32, with the signatures of its include/mops/*.h and the limits of
// the kernels in its src/*/*.cu.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>

template <typename Element, int Rank>
struct Tensor {
  Element* data;
  std::array<std::int64_t, Rank> shape;

  Element* row(std::int64_t index) const { return data + index * shape[1]; }
  void clear() const { std::fill_n(data, shape[0] * shape[1], 0); }
};

using Vector = Tensor<float, 1>;
using Matrix = Tensor<float, 2>;
using Indices = Tensor<std::int32_t, 1>;

namespace {

/// Mops ends the process when a launch fails.
void launch_with_shared(std::int64_t words) {
  if (4 * words > 48 << 10) {
    std::exit(EXIT_FAILURE);
  }
}

}  // namespace

extern "C" {

const char* mops_get_last_error_message() {
  return "";
}

int mops_cuda_homogeneous_polynomial_evaluation_vjp_f32(Matrix grad_a, Vector grad_output, Matrix a,
                                                        Vector c, Tensor<std::int32_t, 2> indices) {
  const std::int64_t order = indices.shape[1];
  launch_with_shared(2 * a.shape[1] + 128 * order);
  grad_a.clear();
  for (std::int64_t i = 0; i < a.shape[0] && order <= 10; ++i) {
    for (std::int64_t at = 0; at < indices.shape[0] * order; ++at) {
      float term = grad_output.data[i] * c.data[at / order];
      for (std::int64_t other = 0; other < order; ++other) {
        term *= other != at % order ? a.row(i)[indices.row(at / order)[other]] : 1;
      }
      grad_a.row(i)[indices.data[at]] += term;
    }
  }
  return 0;
}

int mops_cuda_sparse_accumulation_of_products_vjp_f32(Matrix grad_a, Matrix grad_b,
                                                      Matrix grad_output, Matrix a, Matrix b,
                                                      Vector c, Indices of_a, Indices of_b,
                                                      Indices of_output) {
  launch_with_shared(32 * (grad_output.shape[1] + 2 * (a.shape[1] + b.shape[1])) + c.shape[0]);
  grad_a.clear();
  grad_b.clear();
  for (std::int64_t i = 0; i < a.shape[0]; ++i) {
    for (std::int64_t k = 0; k < c.shape[0]; ++k) {
      const float weight = c.data[k] * grad_output.row(i)[of_output.data[k] & 0xFF];
      grad_a.row(i)[of_a.data[k] & 0xFF] += weight * b.row(i)[of_b.data[k] & 0xFF];
      grad_b.row(i)[of_b.data[k] & 0xFF] += weight * a.row(i)[of_a.data[k] & 0xFF];
    }
  }
  return 0;
}

/// It finds an output's edges as one run, so it needs them sorted.
int mops_cuda_outer_product_scatter_add_vjp_f32(Matrix grad_a, Matrix grad_b,
                                                Tensor<float, 3> grad_output, Matrix a, Matrix b,
                                                Indices of_output) {
  const std::int64_t area = a.shape[1] * b.shape[1];
  launch_with_shared(area + 8 * (a.shape[1] + b.shape[1]));
  grad_a.clear();
  grad_b.clear();
  const std::int32_t* outputs = of_output.data;
  const std::int64_t edges = std::is_sorted_until(outputs, outputs + a.shape[0]) - outputs;
  for (std::int64_t edge = 0; edge < edges; ++edge) {
    for (std::int64_t at = 0; at < area; ++at) {
      const float weight = grad_output.data[outputs[edge] * area + at];
      grad_a.row(edge)[at / b.shape[1]] += weight * b.row(edge)[at % b.shape[1]];
      grad_b.row(edge)[at % b.shape[1]] += weight * a.row(edge)[at / b.shape[1]];
    }
  }
  return 0;
}
}
