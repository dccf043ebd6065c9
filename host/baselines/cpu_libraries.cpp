// SPDX-License-Identifier: BSD-3-Clause
// MKL, OpenBLAS and librsb. The constants and types are those of cblas.h, mkl_spblas.h and rsb.h,
// with 32-bit integers.
#include <array>
#include <set>

#include "baselines/library.hpp"
#include "model/properties.hpp"
#include "runtime/layouts/layout.hpp"

namespace clsweep {
namespace {

constexpr int row_major = 101;
constexpr int blas_not_transposed = 111;
constexpr int sparse_not_transposed = 10;
constexpr int zero_based = 0;
constexpr int expected_calls = 1'000'000;

struct MatrixDescription {
  int type = 20;  // 20 is a general matrix, for which the mode and the diagonal are ignored.
  int mode = 42;
  int diagonal = 50;
};

constexpr MatrixDescription upper_of_symmetric{21, 41, 50};

/// A symmetric matrix as a program would give it to a library, without the entries below the
/// diagonal.
Arrays upper_triangle_of(const Arrays& operands) {
  const auto starts = operands.at("Ap").as<std::int32_t>();
  const auto columns = operands.at("Aj").as<std::int32_t>();
  std::vector<std::int32_t> upper_starts{0};
  std::vector<std::int32_t> kept;
  for (std::int32_t row = 0; row + 1 < std::ssize(starts); ++row) {
    for (std::int32_t entry = starts[row]; entry < starts[row + 1]; ++entry) {
      if (columns[entry] >= row) {
        kept.push_back(entry);
      }
    }
    upper_starts.push_back(static_cast<std::int32_t>(kept.size()));
  }
  const Array positions(std::move(kept));
  return {{"Ap", Array(std::move(upper_starts))},
          {"Aj", reorder({"Aj", positions}, operands)},
          {"Ax", reorder({"Ax", positions}, operands)}};
}

/// SciPy's wheels carry an OpenBLAS whose names have a prefix.
std::string prefix_in(const SharedLibrary& library) {
  return library.has("scipy_openblas_get_config") ? "scipy_" : "";
}

/// Pins OpenBLAS's own threads, which ignore OpenMP's settings. The caller is the last thread.
void pin_openblas(const LibraryUse& use) {
  static std::set<std::string> pinned;
  // SciPy's wheels leave the prefix off this name.
  if (!use.library.has("openblas_setaffinity") || !pinned.insert(use.library.file()).second) {
    return;
  }
  cpu_set_t allowed;
  ::sched_getaffinity(0, sizeof allowed, &allowed);
  for (int cpu = 0, thread = 0; cpu < CPU_SETSIZE && thread < use.threads(); ++cpu) {
    if (CPU_ISSET(cpu, &allowed)) {
      cpu_set_t one;
      CPU_ZERO(&one);
      CPU_SET(cpu, &one);
      use.library.call("openblas_setaffinity", thread++, sizeof one, &one);
    }
  }
}

class Cblas : public HostLibraryContestant {
 public:
  using HostLibraryContestant::HostLibraryContestant;

 private:
  Call set_up() override {
    const int m = use().size("m");
    const int n = use().size("n");
    const int k = use().size("k");
    const std::string name =
        prefix_in(library()) + (use().is_single() ? "cblas_sgemm" : "cblas_dgemm");
    return in_precision_of(use(), [&](auto one) -> Call {
      return library().bound<void>(name, row_major, blas_not_transposed, blas_not_transposed, m, n,
                                   k, one, at("A"), k, at("B"), n, one - one, at("C"), n);
    });
  }
};

class MklSparse : public HostLibraryContestant {
 public:
  using HostLibraryContestant::HostLibraryContestant;

 private:
  Call set_up() override {
    const std::string prefix = use().is_single() ? "mkl_sparse_s_" : "mkl_sparse_d_";
    const bool on_vector = test_case().operation == "spmv";
    const int n = on_vector ? 1 : use().size("n");
    const bool is_symmetric = use().set_up == property::symmetric;
    const Arrays upper =
        is_symmetric ? upper_triangle_of(test_case().values(loaded()).operands) : Arrays();
    const auto part = [&](const char* name) -> void* {
      return is_symmetric ? const_cast<char*>(upper.at(name).bytes().data()) : at(name);
    };
    auto* starts = static_cast<int*>(part("Ap"));
    void* matrix = nullptr;
    if (use().size("rows") == 0 || use().size("cols") == 0) {
      throw Unsupported("MKL takes no matrix without rows or columns");
    }
    library().require(prefix + "create_csr", &matrix, zero_based, use().size("rows"),
                      use().size("cols"), starts, starts + 1, part("Aj"), part("Ax"));
    on_next_set_up([upper, destroy = library().bound("mkl_sparse_destroy", matrix)] { destroy(); });

    const MatrixDescription kind = is_symmetric ? upper_of_symmetric : MatrixDescription();
    if (use().set_up != "csr") {
      if (on_vector) {
        library().require("mkl_sparse_set_mv_hint", matrix, sparse_not_transposed, kind,
                          expected_calls);
      } else {
        library().require("mkl_sparse_set_mm_hint", matrix, sparse_not_transposed, kind, row_major,
                          n, expected_calls);
      }
      library().require("mkl_sparse_optimize", matrix);
    }
    return in_precision_of(use(), [&](auto one) -> Call {
      if (on_vector) {
        return library().checked(prefix + "mv", sparse_not_transposed, one, matrix, kind, at("x"),
                                 one, at("y"));
      }
      return library().checked(prefix + "mm", sparse_not_transposed, one, matrix, kind, row_major,
                               at("B"), n, n, one - one, at("C"), n);
    });
  }
};

/// librsb's product from one triangle. Its general product is no faster than MKL's.
class RsbSymmetric : public HostLibraryContestant {
 public:
  using HostLibraryContestant::HostLibraryContestant;

 private:
  static constexpr int default_flags = 0x6102;
  static constexpr int upper_symmetric = 0x400020;
  static constexpr int not_transposed = 'N';
  static constexpr int column_major = 0x4000000;
  static constexpr int tuning_rounds = 2;
  static constexpr double seconds_per_trial = 0.1;

  Call set_up() override {
    const Arrays upper = upper_triangle_of(test_case().values(loaded()).operands);
    const auto part = [&](const char* name) { return upper.at(name).bytes().data(); };
    const int rows = use().size("rows");
    int status = 0;
    void* matrix = library().call<void*>("rsb_mtx_alloc_from_csr_const", part("Ax"), part("Ap"),
                                         part("Aj"), static_cast<int>(upper.at("Aj").size()),
                                         use().is_single() ? 'S' : 'D', rows, rows, 1, 1,
                                         default_flags | upper_symmetric, &status);
    if (matrix == nullptr) {
      throw Unsupported(fmt::format("librsb refused the matrix with the status {}", status));
    }
    const void* one = use().one();
    // Tuning takes seconds, so it is spent only on the values that are timed.
    if (loaded() == ValueKind::real) {
      void* const none = nullptr;
      library().require("rsb_tune_spmm", &matrix, none, none, tuning_rounds, seconds_per_trial,
                        not_transposed, one, none, 1, column_major, none, 0, one, none, 0);
    }
    on_next_set_up(library().bound<void*>("rsb_mtx_free", matrix));
    return library().checked("rsb_spmv", not_transposed, one, matrix, at("x"), 1, one, at("y"), 1);
  }
};

std::unique_ptr<LibraryContestant> rsb_contestant(const LibraryUse& use) {
  constexpr int executing_threads = 9;
  const SharedLibrary::Visit visit(use.library);
  static const bool is_started = use.library.call("rsb_lib_init", nullptr) == 0;
  if (!is_started) {
    throw Unsupported("librsb did not start");
  }
  const int threads = use.threads();
  use.library.require("rsb_lib_set_opt", executing_threads, &threads);
  return make_contestant<RsbSymmetric>(use);
}

std::string mkl_version(const SharedLibrary& library) {
  std::array<char, 200> text{};
  library.call<void>("MKL_Get_Version_String", text.data(), static_cast<int>(text.size() - 1));
  return text.data();
}

std::unique_ptr<LibraryContestant> mkl_contestant(const LibraryUse& use) {
  use.library.call<void>("MKL_Set_Num_Threads", use.threads());
  // By default, MKL leaves hyperthreads idle.
  use.library.call<void>("MKL_Set_Dynamic", 0);
  return use.set_up == "gemm" ? make_contestant<Cblas>(use) : make_contestant<MklSparse>(use);
}

std::string openblas_version(const SharedLibrary& library) {
  return library.call<const char*>(prefix_in(library) + "openblas_get_config");
}

std::unique_ptr<LibraryContestant> openblas_contestant(const LibraryUse& use) {
  use.library.call<void>(prefix_in(use.library) + "openblas_set_num_threads", use.threads());
  pin_openblas(use);
  return make_contestant<Cblas>(use);
}

}  // namespace

const Library librsb{.files = {"librsb.so.0", "librsb.so"},
                     .offers = {{is_processor, {"spmv"}, {property::symmetric}}},
                     .version = version_by_content("rsb_spmv"),
                     .contestant = rsb_contestant};

const Library mkl{.files = {"libmkl_rt.so", "libmkl_rt.so.3", "libmkl_rt.so.2", "libmkl_rt.so.1"},
                  .offers = {{is_processor, {"spmv"}, {"csr", "optimized", property::symmetric}},
                             {is_processor, {"spmm"}, {"csr", "optimized"}},
                             {is_processor, dense_products, {"gemm"}}},
                  .version = mkl_version,
                  .contestant = mkl_contestant};

const Library openblas{.files = {"libopenblas.so.0", "libopenblas.so", "libscipy_openblas-"},
                       .offers = {{is_processor, dense_products, {"gemm"}}},
                       .version = openblas_version,
                       .contestant = openblas_contestant};

}  // namespace clsweep
