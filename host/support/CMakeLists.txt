# SPDX-License-Identifier: BSD-3-Clause
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)

add_library(clsweep_support STATIC
  crew.cpp error.cpp file_lock.cpp files.cpp hash.cpp memory.cpp outputs.cpp parallel.cpp)
target_include_directories(clsweep_support PRIVATE ${XXHASH_INCLUDE_DIR})
target_compile_definitions(clsweep_support PUBLIC CLSWEEP_VERSION="${PROJECT_VERSION}")
target_link_libraries(clsweep_support PUBLIC fmt::fmt$<$<BOOL:${CLSWEEP_FOR_A_BOARD}>:-header-only> Threads::Threads PRIVATE ${XXHASH_LIBRARY})

# The fuzzers replace this file at link time, so it needs an object of its own.
set_source_files_properties(memory.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ${CLSWEEP_FUZZ})
