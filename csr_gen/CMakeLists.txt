# SPDX-License-Identifier: LGPL-2.1-only
add_library(clsweep_generators STATIC column_sampler.cpp rows.cpp scattered.cpp)
target_include_directories(clsweep_generators PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(clsweep_generators PUBLIC clsweep_sparse)
