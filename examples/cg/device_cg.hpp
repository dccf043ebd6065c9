// SPDX-License-Identifier: BSD-3-Clause
// Conjugate gradients in f64 with all vectors on the device. clsweep does the product, and three
// small kernels of our own do the rest, in the same queue.
#pragma once

#include <CL/opencl.hpp>
#include <array>
#include <cmath>
#include <memory>
#include <numeric>
#include <span>
#include <stdexcept>
#include <vector>

#include "clsweep.h"

namespace cg {

/// A symmetric, positive definite matrix.
struct Csr {
  std::span<const int> starts;
  std::span<const int> columns;
  std::span<const double> values;
};

struct Solution {
  std::vector<double> x;
  int iterations = 0;
};

inline void check(clsweep_status status) {
  if (status != CLSWEEP_OK) {
    throw std::runtime_error(clsweep_error());
  }
}

// A work-group takes one stretch of the vectors, and leaves its part of a dot product in `parts`.
inline constexpr const char* vector_kernels = R"(
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define FOR_EACH(i)                                            \
  for (int i = get_group_id(0) * STRETCH + get_local_id(0);    \
       i < (get_group_id(0) + 1) * STRETCH; i += GROUP)

void store_sum(double4 mine, local double* sums, global double* parts) {
  const int item = get_local_id(0);
  sums[item] = mine.x + mine.y + mine.z + mine.w;
  for (int step = GROUP / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < step) sums[item] += sums[item + step];
  }
  if (item == 0) parts[get_group_id(0)] = sums[0];
}

kernel void multiply(global const double4* a, global const double4* b, global double* parts) {
  local double sums[GROUP];
  double4 sum = 0;
  FOR_EACH(i) sum += a[i] * b[i];
  store_sum(sum, sums, parts);
}

double total(global const double* parts) {
  double sum = 0;
  for (int part = 0; part < get_num_groups(0); ++part) sum += parts[part];
  return sum;
}

// `squares` is r . r before the step, and `curvature` holds the parts of p . q.
kernel void descend(double squares, global const double* curvature, global const double4* q,
                    global double4* r, global double* parts) {
  local double sums[GROUP];
  const double alpha = squares / total(curvature);
  double4 sum = 0;
  FOR_EACH(i) {
    const double4 residual = r[i] - alpha * q[i];
    r[i] = residual;
    sum += residual * residual;
  }
  store_sum(sum, sums, parts);
}

kernel void advance(double squares, global const double* curvature, global const double* residue,
                    global const double4* r, global double4* p, global double4* x) {
  const double alpha = squares / total(curvature);
  const double beta = total(residue) / squares;
  FOR_EACH(i) {
    const double4 direction = p[i];
    x[i] += alpha * direction;
    p[i] = r[i] + beta * direction;
  }
}
)";

class Solver {
 public:
  Solver(const cl::CommandQueue& queue, const char* design, const Csr& matrix)
      : queue_(queue), rows_(matrix.starts.size() - 1) {
    clsweep_kernel* opened = nullptr;
    check(clsweep_open(design, queue(), &opened));
    product_.reset(opened);
    check(clsweep_set_overwrite(opened, 1));
    bind(matrix);
    build_vector_kernels();
  }

  /// From x = 0, until the residual's norm is `tolerance` times that of b.
  Solution solve(std::span<const double> b, double tolerance, int most_iterations) {
    for (const cl::Buffer& vector : {x_, r_, p_, q_}) {
      clear(vector);
    }
    queue_.enqueueWriteBuffer(r_, CL_FALSE, 0, b.size_bytes(), b.data());
    queue_.enqueueCopyBuffer(r_, p_, 0, 0, b.size_bytes());
    launch(multiply_, r_, r_, residue_);
    double squares = total(read_residue());
    const double enough = tolerance * tolerance * squares;

    Solution solution{std::vector<double>(rows_)};
    const std::array<clsweep_buffer, 2> operands{{{"x", p_()}, {"y", q_()}}};
    for (; squares > enough && solution.iterations < most_iterations; ++solution.iterations) {
      check(clsweep_enqueue(product_.get(), operands.data(), operands.size(), 0, nullptr, nullptr));
      launch(multiply_, p_, q_, curvature_);
      launch(descend_, squares, curvature_, q_, r_, residue_);
      const cl::Event read = read_residue();
      launch(advance_, squares, curvature_, residue_, r_, p_, x_);
      squares = total(read);  // The device advances meanwhile, so it never waits for the host.
    }
    queue_.enqueueReadBuffer(x_, CL_TRUE, 0, b.size_bytes(), solution.x.data());
    return solution;
  }

  /// For a matrix of the same structure.
  void update(std::span<const double> values) {
    const clsweep_array array{"Ax", CLSWEEP_F64, values.data(), values.size()};
    check(clsweep_update(product_.get(), &array));
  }

 private:
  void bind(const Csr& matrix) {
    const auto rows = static_cast<std::int64_t>(rows_);
    const std::array<clsweep_size, 3> sizes{
        {{"rows", rows}, {"cols", rows}, {"nnz", std::ssize(matrix.values)}}};
    const std::array<clsweep_array, 3> fixed{
        {{"Ap", CLSWEEP_I32, matrix.starts.data(), matrix.starts.size()},
         {"Aj", CLSWEEP_I32, matrix.columns.data(), matrix.columns.size()},
         {"Ax", CLSWEEP_F64, matrix.values.data(), matrix.values.size()}}};
    check(clsweep_bind(product_.get(), sizes.data(), sizes.size(), fixed.data(), fixed.size()));
  }

  /// Some runtimes read the pattern after the call, by when the C++ binding's copy has gone.
  void clear(const cl::Buffer& vector) const {
    static constexpr double zero = 0;
    if (clEnqueueFillBuffer(queue_(), vector(), &zero, sizeof zero, 0,
                            vector.getInfo<CL_MEM_SIZE>(), 0, nullptr, nullptr) != CL_SUCCESS) {
      throw std::runtime_error("cannot clear a vector");
    }
  }

  /// The vectors are padded with zeros to whole stretches. clsweep takes a longer buffer.
  void build_vector_kernels() {
    const cl::Context context = queue_.getInfo<CL_QUEUE_CONTEXT>();
    const cl::Device device = queue_.getInfo<CL_QUEUE_DEVICE>();
    group_ = (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) != 0 ? 1 : 128;
    sums_.resize(8 * std::size_t{device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()});
    const std::size_t stretch = rows_ / (4 * sums_.size()) + 1;
    for (cl::Buffer* vector : {&x_, &r_, &p_, &q_}) {
      *vector = cl::Buffer(context, CL_MEM_READ_WRITE, sums_.size() * stretch * sizeof(cl_double4));
    }
    for (cl::Buffer* parts : {&curvature_, &residue_}) {
      *parts = cl::Buffer(context, CL_MEM_READ_WRITE, std::span(sums_).size_bytes());
    }

    cl::Program program(context, vector_kernels);
    program.build(
        ("-DGROUP=" + std::to_string(group_) + " -DSTRETCH=" + std::to_string(stretch)).c_str());
    multiply_ = cl::Kernel(program, "multiply");
    descend_ = cl::Kernel(program, "descend");
    advance_ = cl::Kernel(program, "advance");
  }

  template <typename... Arguments>
  void launch(cl::Kernel& kernel, const Arguments&... arguments) {
    cl_uint at = 0;
    (kernel.setArg(at++, arguments), ...);
    queue_.enqueueNDRangeKernel(kernel, cl::NullRange, sums_.size() * group_, group_);
  }

  cl::Event read_residue() {
    cl::Event read;
    queue_.enqueueReadBuffer(residue_, CL_FALSE, 0, std::span(sums_).size_bytes(), sums_.data(),
                             nullptr, &read);
    return read;
  }

  double total(const cl::Event& read) {
    queue_.flush();
    read.wait();
    return std::accumulate(sums_.begin(), sums_.end(), 0.0);
  }

  cl::CommandQueue queue_;
  std::size_t rows_;
  std::unique_ptr<clsweep_kernel, decltype(&clsweep_close)> product_{nullptr, clsweep_close};
  std::size_t group_ = 1;
  std::vector<double> sums_;
  cl::Buffer x_, r_, p_, q_;
  cl::Buffer curvature_, residue_;  // The parts of p . q and of r . r.
  cl::Kernel multiply_, descend_, advance_;
};

}  // namespace cg
