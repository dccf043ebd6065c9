// SPDX-License-Identifier: BSD-3-Clause
// cuBLAS and cuSPARSE. The constants and types are those of cublas_api.h, cusparse.h and
// library_types.h.
#include <array>

#include "baselines/cuda.hpp"
#include "runtime/layouts/layout.hpp"
#include "support/arithmetic.hpp"

namespace clsweep {
namespace {

constexpr int not_transposed = 0;
constexpr int index_32_bits = 2;
constexpr int base_zero = 0;
constexpr int order_row = 2;
constexpr int not_supported = 10;
constexpr std::int64_t slice_rows = 32;
constexpr std::int64_t most_padding = 3;

const std::map<std::string, int> spmv_algorithms{{"csr1", 2}, {"csr2", 3}, {"sell", 5}};
const std::map<std::string, int> spmm_algorithms{{"csr1", 4}, {"csr2", 6}, {"csr3", 12}};

/// A handle takes long to make, so a worker keeps one handle for each library.
void* handle_of(const SharedLibrary& library, const std::string& create) {
  static std::map<std::string, void*> handles;
  void*& handle = handles[library.file()];
  if (handle == nullptr) {
    library.require(create, &handle);
  }
  return handle;
}

auto starting_with(const char* create) {
  return [create](const SharedLibrary& library, const DeviceInfo& device) {
    start_cuda(device);
    handle_of(library, create);
  };
}

auto version_by(const char* get_property) {
  return [get_property](const SharedLibrary& library) {
    std::array<int, 3> parts{};
    for (int part = 0; part < 3; ++part) {
      library.require(get_property, part, &parts.at(part));
    }
    return fmt::format("{}.{}.{}", parts[0], parts[1], parts[2]);
  };
}

class Cublas : public CudaContestant {
 public:
  explicit Cublas(const LibraryUse& use) : CudaContestant(use) {
    noted_usage().may_use_matrix_units = !use.is_single();
  }

 private:
  /// cuBLAS is column-major and sees each array as its transpose, so it computes C^T = B^T A^T.
  Call set_up() override {
    const int n = use().size("n");
    const int k = use().size("k");
    return library().checked(use().is_single() ? "cublasSgemm_v2" : "cublasDgemm_v2",
                             handle_of(library(), "cublasCreate_v2"), not_transposed,
                             not_transposed, n, use().size("m"), k, use().one(), at("B"), n,
                             at("A"), k, use().zero(), at("C"), n);
  }
};

class Cusparse : public CudaContestant {
 public:
  explicit Cusparse(const LibraryUse& use)
      : CudaContestant(use),
        handle_(handle_of(use.library, "cusparseCreate")),
        type_(use.is_single() ? 0 : 1) {
    if (use.size("nnz") == 0) {
      throw Unsupported("the matrix has no entries");
    }
    if (use.set_up == "sell") {
      slice();
    }
  }

 private:
  std::int64_t extent(const std::string& dimension) const { return use().size(dimension); }

  /// Converts to sliced ELL, in which each slice is column-major and padded with the column -1.
  void slice() {
    const auto starts = test_case().real.operands.at("Ap").as<std::int32_t>();
    const auto columns = test_case().real.operands.at("Aj").as<std::int32_t>();
    std::vector<std::int32_t> offsets{0};
    std::vector<std::int32_t> sliced_columns;
    std::vector<std::int32_t> positions;
    for (std::int64_t top = 0; top < extent("rows"); top += slice_rows) {
      for (std::int64_t row = top; row < std::min(top + slice_rows, extent("rows")); ++row) {
        const std::int64_t end = offsets.back() + slice_rows * (starts[row + 1] - starts[row]);
        if (end > std::min<std::int64_t>(most_padding * extent("nnz") + slice_rows, max_index)) {
          throw Unsupported(
              fmt::format("its slices would pad the matrix over {} times", most_padding));
        }
        sliced_columns.resize(std::max<std::int64_t>(end, std::ssize(sliced_columns)), -1);
        positions.resize(sliced_columns.size(), Reordering::padding);
        for (std::int32_t entry = starts[row]; entry < starts[row + 1]; ++entry) {
          const std::int64_t slot = offsets.back() + (entry - starts[row]) * slice_rows + row - top;
          sliced_columns[slot] = columns[entry];
          positions[slot] = entry;
        }
      }
      offsets.push_back(static_cast<std::int32_t>(sliced_columns.size()));
    }
    values_.positions = Array(std::move(positions));
    slices_ = {{"Ap", Array(std::move(offsets))}, {"Aj", Array(std::move(sliced_columns))}};
  }

  Arrays contents_of(ValueKind kind) const override {
    Arrays contents = slices_;
    if (!slices_.empty()) {
      contents["Ax"] = reorder(values_, test_case().values(kind).operands);
    }
    contents.merge(Contestant::contents_of(kind));
    return contents;
  }

  template <typename... Arguments>
  void* described(const std::string& create, const std::string& destroy, Arguments... arguments) {
    void* description = nullptr;
    library().require(create, &description, arguments...);
    on_next_set_up(library().bound(destroy, description));
    return description;
  }

  void* matrix() {
    if (slices_.empty()) {
      return described("cusparseCreateCsr", "cusparseDestroySpMat", extent("rows"), extent("cols"),
                       extent("nnz"), at("Ap"), at("Aj"), at("Ax"), index_32_bits, index_32_bits,
                       base_zero, type_);
    }
    return described("cusparseCreateSlicedEll", "cusparseDestroySpMat", extent("rows"),
                     extent("cols"), extent("nnz"), std::int64_t{std::ssize(values_.positions)},
                     slice_rows, at("Ap"), at("Aj"), at("Ax"), index_32_bits, index_32_bits,
                     base_zero, type_);
  }

  void* vector(const std::string& name, const std::string& length) {
    return described("cusparseCreateDnVec", "cusparseDestroyDnVec", extent(length), at(name),
                     type_);
  }

  void* dense(const std::string& name, const std::string& rows) {
    return described("cusparseCreateDnMat", "cusparseDestroyDnMat", extent(rows), extent("n"),
                     extent("n"), at(name), type_, order_row);
  }

  /// Preprocesses the matrix if cuSPARSE can, which for SpMV needs CUDA 12.4.
  template <typename... Arguments>
  Call preprocessed(const std::string& function, Arguments... arguments) {
    std::size_t bytes = 0;
    if (library().call(function + "_bufferSize", handle_, arguments..., &bytes) == not_supported) {
      throw Unsupported("this version of cuSPARSE does not have the algorithm");
    }
    library().require(function + "_bufferSize", handle_, arguments..., &bytes);
    void* buffer = workspace(bytes);
    if (library().has(function + "_preprocess")) {
      library().require(function + "_preprocess", handle_, arguments..., buffer);
      wait_for_device();
    }
    return library().checked(function, handle_, arguments..., buffer);
  }

  Call set_up() override {
    if (test_case().operation == "spmv") {
      return preprocessed("cusparseSpMV", not_transposed, use().one(), matrix(),
                          vector("x", "cols"), use().one(), vector("y", "rows"), type_,
                          spmv_algorithms.at(use().set_up));
    }
    return preprocessed("cusparseSpMM", not_transposed, not_transposed, use().one(), matrix(),
                        dense("B", "cols"), use().zero(), dense("C", "rows"), type_,
                        spmm_algorithms.at(use().set_up));
  }

  void* handle_;
  int type_;
  Arrays slices_;
  Reordering values_{"Ax", {}};
};

}  // namespace

const Library cublas{
    .files = {"libcublas.so", "libcublas.so.13", "libcublas.so.12", "libcublas.so.11"},
    .offers = {{&DeviceInfo::is_nvidia, dense_products, {"gemm"}}},
    .version = version_by("cublasGetProperty"),
    .contestant = make_contestant<Cublas>,
    .start_on_cuda = starting_with("cublasCreate_v2")};

const Library cusparse{.files = {"libcusparse.so", "libcusparse.so.12", "libcusparse.so.11"},
                       .offers = {{&DeviceInfo::is_nvidia, {"spmv"}, {"csr1", "csr2", "sell"}},
                                  {&DeviceInfo::is_nvidia, {"spmm"}, {"csr1", "csr2", "csr3"}}},
                       .version = version_by("cusparseGetProperty"),
                       .contestant = make_contestant<Cusparse>,
                       .start_on_cuda = starting_with("cusparseCreate")};

}  // namespace clsweep
