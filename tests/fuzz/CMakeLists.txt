# SPDX-License-Identifier: BSD-3-Clause
if(NOT CMAKE_CXX_COMPILER_ID MATCHES Clang)
  message(FATAL_ERROR "CLSWEEP_FUZZ needs libFuzzer: add -DCMAKE_CXX_COMPILER=clang++")
endif()

add_library(fuzz_memory OBJECT small_memory.cpp)
target_link_libraries(fuzz_memory PRIVATE clsweep_support)

file(GLOB sources CONFIGURE_DEPENDS *_fuzz.cpp)
foreach(source ${sources})
  cmake_path(GET source STEM target)
  add_executable(${target} ${source})
  target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(${target} PRIVATE
    fuzz_memory clsweep_sparse)
endforeach()

# The rest of the model would only cost time to build with the sanitizers.
target_sources(expression_fuzz PRIVATE
  ${PROJECT_SOURCE_DIR}/host/model/expression.cpp ${PROJECT_SOURCE_DIR}/host/model/operators.cpp)
target_include_directories(expression_fuzz PRIVATE
  $<TARGET_PROPERTY:clsweep_model,INTERFACE_INCLUDE_DIRECTORIES>)
