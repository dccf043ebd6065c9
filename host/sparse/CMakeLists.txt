# SPDX-License-Identifier: LGPL-2.1-only
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)
find_package(ZLIB REQUIRED)

add_library(clsweep_sparse STATIC
  assemble.cpp boeing_header.cpp child_reader.cpp csr_text.cpp dense.cpp edge_list.cpp
  edge_list_header.cpp fields.cpp foreign_formats.cpp fortran_fields.cpp fortran_format.cpp
  hdf5_file.cpp limits.cpp market_entries.cpp market_header.cpp matlab.cpp matlab_elements.cpp
  matlab_hdf5.cpp matlab_variables.cpp matrix_market.cpp numpy_matrices.cpp opendwarfs.cpp
  plain_text.cpp read.cpp rutherford_boeing.cpp smtx.cpp stored_forms.cpp symmetry.cpp
  text_formats.cpp text_reader.cpp undirected.cpp words.cpp zlib_stream.cpp)
target_include_directories(clsweep_sparse SYSTEM PRIVATE ${FAST_FLOAT_INCLUDE_DIR})
target_link_libraries(clsweep_sparse PUBLIC clsweep_arrays PRIVATE ZLIB::ZLIB ${CMAKE_DL_LIBS})
