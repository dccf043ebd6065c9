// SPDX-License-Identifier: BSD-3-Clause
// Times the solver of examples/cg and the same loop on MKL, in turns, for library_speed.py. Prints
// the medians as JSON, in ms for each iteration.
#include <functional>
#include <thread>

#include "baselines/shared_library.hpp"
#include "model/json.hpp"
#include "model/statistics.hpp"
#include "runtime/cl.hpp"
#include "sparse/read.hpp"
#include "support/memory.hpp"
#include "support/stopwatch.hpp"

// It comes last, since runtime/cl.hpp chooses the version of OpenCL.
#include "device_cg.hpp"

namespace clsweep {
namespace {

constexpr int rounds = 5;
constexpr int iterations = 40;

/// A copy in huge pages, which our side has too.
template <typename T>
class Vector {
 public:
  explicit Vector(const std::vector<T>& values)
      : memory_(raw_memory(std::span(values).size_bytes())) {
    std::ranges::copy(values, get());
  }
  T* get() const { return reinterpret_cast<T*>(memory_.get()); }

 private:
  std::shared_ptr<char> memory_;
};

/// The constants are those of mkl_spblas.h.
class MklSolver {
 public:
  MklSolver(const SharedLibrary& mkl, const Csr& matrix, const std::vector<double>& b, bool fused)
      : mkl_(mkl),
        n_(matrix.rows),
        fused_(fused),
        starts_(matrix.row_starts),
        columns_(matrix.columns),
        values_(matrix.values),
        b_(b),
        x_(b),
        r_(b),
        p_(b),
        q_(b) {
    const SharedLibrary::Visit visit(mkl);
    mkl.require("mkl_sparse_d_create_csr", &matrix_, 0, n_, n_, starts_.get(), starts_.get() + 1,
                columns_.get(), values_.get());
    mkl.require(fused ? "mkl_sparse_set_dotmv_hint" : "mkl_sparse_set_mv_hint", matrix_,
                not_transposed, General(), 1'000'000);
    mkl.require("mkl_sparse_optimize", matrix_);
  }

  std::vector<double> solve() const {
    const SharedLibrary::Visit visit(mkl_);
    std::fill_n(x_.get(), n_, 0);
    std::copy_n(b_.get(), n_, r_.get());
    std::copy_n(b_.get(), n_, p_.get());
    double squares = dot(r_, r_);
    for (int iteration = 0; iteration < iterations; ++iteration) {
      const double alpha = squares / multiply();
      mkl_.call<void>("cblas_daxpy", n_, alpha, p_.get(), 1, x_.get(), 1);
      mkl_.call<void>("cblas_daxpy", n_, -alpha, q_.get(), 1, r_.get(), 1);
      const double earlier = std::exchange(squares, dot(r_, r_));
      mkl_.call<void>("cblas_daxpby", n_, 1.0, r_.get(), 1, squares / earlier, p_.get(), 1);
    }
    return {x_.get(), x_.get() + n_};
  }

 private:
  struct General {
    int type = 20;
    int mode = 42;
    int diagonal = 50;
  };
  static constexpr int not_transposed = 10;

  double dot(const Vector<double>& a, const Vector<double>& b) const {
    return mkl_.call<double>("cblas_ddot", n_, a.get(), 1, b.get(), 1);
  }

  /// Sets q = A p, and returns its dot product with p.
  double multiply() const {
    double product = 0;
    if (fused_) {
      mkl_.require("mkl_sparse_d_dotmv", not_transposed, 1.0, matrix_, General(), p_.get(), 0.0,
                   q_.get(), &product);
      return product;
    }
    mkl_.require("mkl_sparse_d_mv", not_transposed, 1.0, matrix_, General(), p_.get(), 0.0,
                 q_.get());
    return dot(p_, q_);
  }

  const SharedLibrary& mkl_;
  int n_;
  bool fused_;
  Vector<int> starts_, columns_;
  Vector<double> values_, b_, x_, r_, p_, q_;
  void* matrix_ = nullptr;
};

void require_agreement(const std::vector<double>& found, const std::vector<double>& expected) {
  const double largest = std::ranges::max(expected);
  if (!std::ranges::equal(found, expected, [&](double one, double other) {
        return std::abs(one - other) < 1e-6 * largest;
      })) {
    throw std::runtime_error("the solvers disagree");
  }
}

void race_solvers(const char* design, const char* file, const char* library) {
  clsweep_set_driver_defaults();
  const Csr matrix = read_matrices(file).front();
  std::vector<double> b(matrix.rows);
  std::ranges::generate(b, [at = 0]() mutable { return std::sin(at++); });
  const cl::Device device = cl::Device::getDefault();
  cg::Solver ours({cl::Context(device), device}, design,
                  {matrix.row_starts, matrix.columns, matrix.values});
  const SharedLibrary mkl(library);
  const MklSolver plain(mkl, matrix, b, false);
  const MklSolver fused(mkl, matrix, b, true);
  const std::map<std::string, std::function<std::vector<double>()>> solvers{
      {"clsweep", [&] { return ours.solve(b, 0, iterations).x; }},
      {"mkl", [&] { return plain.solve(); }},
      {"mkl_dotmv", [&] { return fused.solve(); }}};

  const std::vector<double> expected = plain.solve();
  std::map<std::string, std::vector<double>> times;
  for (int round = 0; round < rounds; ++round) {
    for (const auto& [name, solve] : solvers) {
      std::this_thread::sleep_for(std::chrono::milliseconds(250));  // MKL's threads spin for 200.
      const Stopwatch stopwatch;
      const std::vector<double> x = solve();
      times[name].push_back(stopwatch.milliseconds() / iterations);
      require_agreement(x, expected);
    }
  }
  Json medians;
  for (const auto& [name, samples] : times) {
    medians[name] = summarize(samples).median;
  }
  fmt::print("{}\n", to_text(medians));
}

}  // namespace
}  // namespace clsweep

int main(int argc, char** argv) {
  if (argc != 4) {
    std::fputs("usage: solver_speed DESIGN MATRIX LIBMKL_RT\n", stderr);
    return 2;
  }
  try {
    clsweep::race_solvers(argv[1], argv[2], argv[3]);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
  return 0;
}
