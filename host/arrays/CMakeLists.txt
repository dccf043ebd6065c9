# SPDX-License-Identifier: BSD-3-Clause
add_library(clsweep_arrays STATIC array.cpp)
target_link_libraries(clsweep_arrays PUBLIC clsweep_support)
