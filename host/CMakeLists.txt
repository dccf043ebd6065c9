# SPDX-License-Identifier: BSD-3-Clause
add_subdirectory(support)
add_subdirectory(arrays)
add_subdirectory(sparse)

find_package(nlohmann_json 3.10 REQUIRED)
find_package(OpenCL REQUIRED)

# On its own, so that its fuzzer needs nothing else.
add_library(clsweep_expression STATIC design/expression.cpp)
target_link_libraries(clsweep_expression PUBLIC clsweep_support)

file(GLOB sources CONFIGURE_DEPENDS
  cases/*.cpp design/design.cpp design/form.cpp design/synthesis.cpp layouts/*.cpp measure/*.cpp
  opencl/*.cpp operations/*.cpp results/*.cpp run/*.cpp store/*.cpp verify/*.cpp worker/*.cpp)
add_library(clsweep_host STATIC ${sources})
target_link_libraries(clsweep_host PUBLIC
  clsweep_expression clsweep_generators clsweep_sparse nlohmann_json::nlohmann_json OpenCL::OpenCL)

set_source_files_properties(operations/sasaw.cpp PROPERTIES COMPILE_OPTIONS -fopenmp-simd)

file(GLOB commands CONFIGURE_DEPENDS cli/*.cpp)
add_executable(clsweep-host ${commands})
target_link_libraries(clsweep-host PRIVATE clsweep_host CLI11::CLI11)

if(SKBUILD)
  install(TARGETS clsweep-host DESTINATION ${SKBUILD_SCRIPTS_DIR})
else()
  install(TARGETS clsweep-host DESTINATION bin)
endif()
