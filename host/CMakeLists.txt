# SPDX-License-Identifier: BSD-3-Clause
# Each folder is a library that sees only the headers of those that it links, so an include that
# goes against the layers does not compile.
function(expose_folder target folder)
  set(root ${PROJECT_BINARY_DIR}/layers/${folder})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/host/${folder} ${root}/${folder} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${root})
endfunction()

function(add_layer folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(clsweep_${folder} STATIC ${sources})
  expose_folder(clsweep_${folder} ${folder})
  target_link_libraries(clsweep_${folder} PUBLIC ${ARGN})
endfunction()

find_package(nlohmann_json 3.10 REQUIRED)
find_package(OpenCL REQUIRED)

foreach(folder support arrays sparse)
  add_subdirectory(${folder})
  expose_folder(clsweep_${folder} ${folder})
endforeach()

add_layer(model clsweep_arrays nlohmann_json::nlohmann_json)
add_layer(runtime clsweep_model OpenCL::OpenCL ${CMAKE_DL_LIBS})  # It has no LGPL part.
add_layer(operations clsweep_model clsweep_sparse clsweep_generators)
add_layer(cases clsweep_operations)
add_layer(bench clsweep_runtime)
add_layer(baselines clsweep_bench ${CMAKE_DL_LIBS})
add_layer(worker clsweep_baselines)
add_layer(results clsweep_model)
add_layer(sweep clsweep_worker clsweep_cases clsweep_results)

add_subdirectory(library)
add_subdirectory(bindings)
add_subdirectory(capture)

include(built_in.cmake)
target_include_directories(clsweep_model PUBLIC ${CLSWEEP_BUILT_IN_DIR} PRIVATE ${OpenCL_INCLUDE_DIRS})

target_compile_options(clsweep_operations PRIVATE -fopenmp-simd)

file(GLOB commands CONFIGURE_DEPENDS cli/*.cpp)
add_executable(clsweep-host ${commands})
expose_folder(clsweep-host cli)
target_link_libraries(clsweep-host PRIVATE clsweep_sweep CLI11::CLI11)

if(SKBUILD)
  install(TARGETS clsweep-host DESTINATION ${SKBUILD_SCRIPTS_DIR})
else()
  install(TARGETS clsweep-host DESTINATION bin)
endif()
