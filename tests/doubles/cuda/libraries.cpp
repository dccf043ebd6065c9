// SPDX-License-Identifier: BSD-3-Clause
// The functions of cuBLAS and cuSPARSE that the host calls, as NVIDIA's manuals define them, and
// compiled with the toolkit's headers. With CLSWEEP_DOUBLE_OLD_DRIVER set, they do not start.
#include <cublas_v2.h>
#include <cusparse.h>

#include <algorithm>
#include <cstdlib>

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
struct cusparseSpMatDescr {
  int64_t rows;
  int64_t columns;
  int64_t slice_rows;  ///< 0 for CSR.
  const int* starts;
  const int* indices;
  const void* values;
  cudaDataType type;
};

struct cusparseDnMatDescr {
  int64_t rows;
  int64_t columns;
  int64_t row_stride;
  int64_t column_stride;
  void* values;
  cudaDataType type;
};

struct cusparseDnVecDescr : cusparseDnMatDescr {};

namespace {

constexpr size_t workspace_bytes = 64;

bool starts() {
  return std::getenv("CLSWEEP_DOUBLE_OLD_DRIVER") == nullptr;
}

cusparseStatus_t valid_if(bool condition) {
  return condition ? CUSPARSE_STATUS_SUCCESS : CUSPARSE_STATUS_INVALID_VALUE;
}

/// C need not hold numbers if beta is 0.
template <typename Real>
void update(Real& c, Real sum, const void* alpha, const void* beta) {
  const Real keep = *static_cast<const Real*>(beta);
  c = *static_cast<const Real*>(alpha) * sum + (keep != 0 ? keep * c : 0);
}

template <typename Real>
void multiply(const void* alpha, const cusparseSpMatDescr& a, const cusparseDnMatDescr& b,
              const void* beta, const cusparseDnMatDescr& c) {
  // A slice is stored column by column, and its padding has the column -1.
  const int64_t height = std::max<int64_t>(a.slice_rows, 1);
  for (int64_t row = 0; row < c.rows; ++row) {
    for (int64_t column = 0; column < c.columns; ++column) {
      const Real* factors = static_cast<const Real*>(b.values) + column * b.column_stride;
      Real sum = 0;
      for (int64_t at = a.starts[row / height] + row % height; at < a.starts[row / height + 1];
           at += height) {
        if (a.indices[at] != -1) {
          sum += static_cast<const Real*>(a.values)[at] * factors[a.indices[at] * b.row_stride];
        }
      }
      update(static_cast<Real*>(c.values)[row * c.row_stride + column * c.column_stride], sum,
             alpha, beta);
    }
  }
}

cusparseStatus_t product(const void* alpha, const cusparseSpMatDescr& a,
                         const cusparseDnMatDescr& b, const void* beta, const cusparseDnMatDescr& c,
                         cudaDataType type, void* workspace) {
  if (a.columns != b.rows || a.rows != c.rows || b.columns != c.columns || a.type != type ||
      b.type != type || c.type != type || (type != CUDA_R_32F && type != CUDA_R_64F)) {
    return CUSPARSE_STATUS_INVALID_VALUE;
  }
  std::fill_n(static_cast<char*>(workspace), workspace_bytes, 0);
  (type == CUDA_R_32F ? multiply<float> : multiply<double>)(alpha, a, b, beta, c);
  return CUSPARSE_STATUS_SUCCESS;
}

bool are_plain(cusparseIndexType_t starts, cusparseIndexType_t indices, cusparseIndexBase_t base) {
  return starts == CUSPARSE_INDEX_32I && indices == starts && base == CUSPARSE_INDEX_BASE_ZERO;
}

bool suits(cusparseOperation_t operation, cusparseConstSpMatDescr_t a,
           cusparseSpMVAlg_t algorithm) {
  const bool is_for_csr =
      algorithm == CUSPARSE_SPMV_CSR_ALG1 || algorithm == CUSPARSE_SPMV_CSR_ALG2;
  return operation == CUSPARSE_OPERATION_NON_TRANSPOSE &&
         (a->slice_rows > 0 ? algorithm == CUSPARSE_SPMV_SELL_ALG1 : is_for_csr);
}

bool suits(cusparseOperation_t of_a, cusparseOperation_t of_b, cusparseSpMMAlg_t algorithm) {
  return of_a == CUSPARSE_OPERATION_NON_TRANSPOSE && of_b == of_a &&
         (algorithm == CUSPARSE_SPMM_CSR_ALG1 || algorithm == CUSPARSE_SPMM_CSR_ALG2 ||
          algorithm == CUSPARSE_SPMM_CSR_ALG3);
}

/// Its matrices are column-major.
template <typename Real>
cublasStatus_t gemm(cublasOperation_t of_a, cublasOperation_t of_b, int m, int n, int k,
                    const Real* alpha, const Real* a, int lda, const Real* b, int ldb,
                    const Real* beta, Real* c, int ldc) {
  if (of_a != CUBLAS_OP_N || of_b != CUBLAS_OP_N || lda < m || ldb < k || ldc < m) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  for (int column = 0; column < n; ++column) {
    for (int row = 0; row < m; ++row) {
      Real sum = 0;
      for (int inner = 0; inner < k; ++inner) {
        sum += a[row + inner * lda] * b[inner + column * ldb];
      }
      update(c[row + column * ldc], sum, alpha, beta);
    }
  }
  return CUBLAS_STATUS_SUCCESS;
}

int version_part(libraryPropertyType part) {
  return part == MAJOR_VERSION ? 12 : part == MINOR_VERSION ? 6 : 3;
}

}  // namespace

cublasStatus_t cublasGetProperty(libraryPropertyType part, int* value) {
  *value = version_part(part);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  *handle = reinterpret_cast<cublasHandle_t>(new char);
  return starts() ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED;
}

cublasStatus_t cublasSgemm(cublasHandle_t, cublasOperation_t of_a, cublasOperation_t of_b, int m,
                           int n, int k, const float* alpha, const float* a, int lda,
                           const float* b, int ldb, const float* beta, float* c, int ldc) {
  return gemm(of_a, of_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}

cublasStatus_t cublasDgemm(cublasHandle_t, cublasOperation_t of_a, cublasOperation_t of_b, int m,
                           int n, int k, const double* alpha, const double* a, int lda,
                           const double* b, int ldb, const double* beta, double* c, int ldc) {
  return gemm(of_a, of_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}

cusparseStatus_t cusparseGetProperty(libraryPropertyType part, int* value) {
  *value = version_part(part);
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseCreate(cusparseHandle_t* handle) {
  *handle = reinterpret_cast<cusparseHandle_t>(new char);
  return starts() ? CUSPARSE_STATUS_SUCCESS : CUSPARSE_STATUS_NOT_INITIALIZED;
}

cusparseStatus_t cusparseCreateCsr(cusparseSpMatDescr_t* made, int64_t rows, int64_t columns,
                                   int64_t entries, void* starts, void* indices, void* values,
                                   cusparseIndexType_t start_type, cusparseIndexType_t index_type,
                                   cusparseIndexBase_t base, cudaDataType type) {
  *made = new cusparseSpMatDescr{
      rows, columns, 0, static_cast<int*>(starts), static_cast<int*>(indices), values, type};
  return valid_if(are_plain(start_type, index_type, base) && (*made)->starts[rows] == entries);
}

cusparseStatus_t cusparseCreateSlicedEll(cusparseSpMatDescr_t* made, int64_t rows, int64_t columns,
                                         int64_t entries, int64_t slots, int64_t slice_rows,
                                         void* starts, void* indices, void* values,
                                         cusparseIndexType_t start_type,
                                         cusparseIndexType_t index_type, cusparseIndexBase_t base,
                                         cudaDataType type) {
  const int* columns_of_slots = static_cast<int*>(indices);
  *made = new cusparseSpMatDescr{
      rows, columns, slice_rows, static_cast<int*>(starts), columns_of_slots, values, type};
  return valid_if(are_plain(start_type, index_type, base) &&
                  (*made)->starts[(rows + slice_rows - 1) / slice_rows] == slots &&
                  std::count(columns_of_slots, columns_of_slots + slots, -1) == slots - entries);
}

cusparseStatus_t cusparseCreateDnVec(cusparseDnVecDescr_t* made, int64_t length, void* values,
                                     cudaDataType type) {
  *made = new cusparseDnVecDescr{{length, 1, 1, 0, values, type}};
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseCreateDnMat(cusparseDnMatDescr_t* made, int64_t rows, int64_t columns,
                                     int64_t stride, void* values, cudaDataType type,
                                     cusparseOrder_t order) {
  const bool by_rows = order == CUSPARSE_ORDER_ROW;
  *made = new cusparseDnMatDescr{rows,   columns, by_rows ? stride : 1, by_rows ? 1 : stride,
                                 values, type};
  return valid_if(stride >= (by_rows ? columns : rows));
}

cusparseStatus_t cusparseDestroySpMat(cusparseConstSpMatDescr_t matrix) {
  delete matrix;
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseDestroyDnVec(cusparseConstDnVecDescr_t vector) {
  delete vector;
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseDestroyDnMat(cusparseConstDnMatDescr_t matrix) {
  delete matrix;
  return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseSpMV_bufferSize(cusparseHandle_t, cusparseOperation_t operation,
                                         const void*, cusparseConstSpMatDescr_t a,
                                         cusparseConstDnVecDescr_t, const void*,
                                         cusparseDnVecDescr_t, cudaDataType,
                                         cusparseSpMVAlg_t algorithm, size_t* bytes) {
  *bytes = workspace_bytes;
  return valid_if(suits(operation, a, algorithm));
}

cusparseStatus_t cusparseSpMV_preprocess(cusparseHandle_t, cusparseOperation_t operation,
                                         const void*, cusparseConstSpMatDescr_t a,
                                         cusparseConstDnVecDescr_t, const void*,
                                         cusparseDnVecDescr_t, cudaDataType,
                                         cusparseSpMVAlg_t algorithm, void* workspace) {
  return valid_if(suits(operation, a, algorithm) && workspace != nullptr);
}

cusparseStatus_t cusparseSpMV(cusparseHandle_t, cusparseOperation_t operation, const void* alpha,
                              cusparseConstSpMatDescr_t a, cusparseConstDnVecDescr_t x,
                              const void* beta, cusparseDnVecDescr_t y, cudaDataType type,
                              cusparseSpMVAlg_t algorithm, void* workspace) {
  return suits(operation, a, algorithm) ? product(alpha, *a, *x, beta, *y, type, workspace)
                                        : CUSPARSE_STATUS_INVALID_VALUE;
}

cusparseStatus_t cusparseSpMM_bufferSize(cusparseHandle_t, cusparseOperation_t of_a,
                                         cusparseOperation_t of_b, const void*,
                                         cusparseConstSpMatDescr_t, cusparseConstDnMatDescr_t,
                                         const void*, cusparseDnMatDescr_t, cudaDataType,
                                         cusparseSpMMAlg_t algorithm, size_t* bytes) {
  *bytes = workspace_bytes;
  return valid_if(suits(of_a, of_b, algorithm));
}

cusparseStatus_t cusparseSpMM_preprocess(cusparseHandle_t, cusparseOperation_t of_a,
                                         cusparseOperation_t of_b, const void*,
                                         cusparseConstSpMatDescr_t, cusparseConstDnMatDescr_t,
                                         const void*, cusparseDnMatDescr_t, cudaDataType,
                                         cusparseSpMMAlg_t algorithm, void* workspace) {
  return valid_if(suits(of_a, of_b, algorithm) && workspace != nullptr);
}

cusparseStatus_t cusparseSpMM(cusparseHandle_t, cusparseOperation_t of_a, cusparseOperation_t of_b,
                              const void* alpha, cusparseConstSpMatDescr_t a,
                              cusparseConstDnMatDescr_t b, const void* beta, cusparseDnMatDescr_t c,
                              cudaDataType type, cusparseSpMMAlg_t algorithm, void* workspace) {
  return suits(of_a, of_b, algorithm) ? product(alpha, *a, *b, beta, *c, type, workspace)
                                      : CUSPARSE_STATUS_INVALID_VALUE;
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
