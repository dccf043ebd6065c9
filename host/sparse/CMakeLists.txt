# SPDX-License-Identifier: LGPL-2.1-only
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(clsweep_sparse STATIC ${sources})
target_include_directories(clsweep_sparse SYSTEM PRIVATE ${FAST_FLOAT_INCLUDE_DIR})
target_link_libraries(clsweep_sparse PUBLIC clsweep_arrays)
