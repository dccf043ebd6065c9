/* SPDX-License-Identifier: BSD-3-Clause */
/* A program with a Fortran-style matrix and no design of its own. test_install.py runs it. */
#include <clsweep.h>
#include <stdio.h>

static void print_product(clsweep_kernel* kernel, size_t rows, size_t cols) {
  const double x[] = {1, 10, 100};
  double y[] = {0, 0, 0};
  const clsweep_array vectors[] = {{"x", CLSWEEP_F64, x, cols}, {"y", CLSWEEP_F64, y, rows}};
  if (clsweep_call(kernel, vectors, 2) != CLSWEEP_OK) {
    puts(clsweep_error());
  }
  printf("%g %g %g\n", y[0], y[1], y[2]);
}

int main(void) {
  /* The rows are (2 0 4) and (0 5 0). The first is unsorted, and has its 4 in two parts. */
  const int64_t starts[] = {1, 4, 5};
  int64_t columns[] = {3, 1, 3, 2};
  const double values[] = {1, 2, 3, 5};
  const double others[] = {2, 1, 5, 3};
  clsweep_csr matrix = {2, 3, 4, CLSWEEP_I64, starts, CLSWEEP_I64, columns, CLSWEEP_F64, values, 1, 0};
  clsweep_kernel* kernel = NULL;
  clsweep_allow_calling_thread();
  if (clsweep_open_default(CLSWEEP_F64, NULL, NULL, &kernel) != CLSWEEP_OK ||
      clsweep_bind_csr(kernel, &matrix, NULL, 0) != CLSWEEP_OK) {
    puts(clsweep_error());
    return 1;
  }
  print_product(kernel, 2, 3);

  matrix.transpose = 1;
  clsweep_bind_csr(kernel, &matrix, NULL, 0);
  print_product(kernel, 3, 2);
  const clsweep_array update = {"Ax", CLSWEEP_F64, others, 4};
  clsweep_update(kernel, &update);
  print_product(kernel, 3, 2);

  columns[1] += (int64_t)1 << 32;
  if (clsweep_bind_csr(kernel, &matrix, NULL, 0) == CLSWEEP_REFUSED) {
    puts(clsweep_error());
  }
  print_product(kernel, 3, 2);
  clsweep_close(kernel);
  return 0;
}
