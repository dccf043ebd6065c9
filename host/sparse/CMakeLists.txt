# SPDX-License-Identifier: LGPL-2.1-only
add_library(clsweep_sparse INTERFACE)
target_link_libraries(clsweep_sparse INTERFACE clsweep_arrays)
