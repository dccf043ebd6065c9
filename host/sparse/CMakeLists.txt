# SPDX-License-Identifier: LGPL-2.1-only
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)

add_library(clsweep_sparse STATIC
  assemble.cpp boeing_header.cpp csr_text.cpp dense.cpp fields.cpp fortran_fields.cpp
  fortran_format.cpp importer.cpp limits.cpp market_entries.cpp market_header.cpp
  matrix_market.cpp numpy_matrices.cpp opendwarfs.cpp plain_text.cpp read.cpp
  rutherford_boeing.cpp smtx.cpp symmetry.cpp text_formats.cpp text_reader.cpp words.cpp)
target_include_directories(clsweep_sparse SYSTEM PRIVATE ${FAST_FLOAT_INCLUDE_DIR})
target_link_libraries(clsweep_sparse PUBLIC clsweep_arrays)
