# SPDX-License-Identifier: BSD-3-Clause
find_package(GTest REQUIRED)
find_package(OpenCL REQUIRED)

# One test program per folder, linked with the libraries that it tests.
function(add_unit_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  if(sources)
    add_executable(${folder}_tests ${sources})
    target_compile_options(${folder}_tests PRIVATE -O0)
    target_include_directories(${folder}_tests PRIVATE .)
    target_link_libraries(${folder}_tests PRIVATE ${ARGN} GTest::gtest_main)
    add_test(NAME ${folder} COMMAND ${folder}_tests)
  endif()
endfunction()

add_unit_tests(formats clsweep_sparse)
add_unit_tests(csr_gen clsweep_generators)
add_unit_tests(host clsweep_sweep)

# The tests of GPU code preload the PTX interpreter.
file(GLOB interpreter CONFIGURE_DEPENDS ../doubles/ptx/*.cpp)
add_library(ptx_driver MODULE ${interpreter})
target_link_libraries(ptx_driver PRIVATE OpenCL::OpenCL)
set_target_properties(ptx_driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
