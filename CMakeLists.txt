# SPDX-License-Identifier: BSD-3-Clause
cmake_minimum_required(VERSION 3.22)

# pyproject.toml states the version once, for the Python package and the binaries.
file(STRINGS pyproject.toml version_line REGEX "^version = ")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(clsweep VERSION ${version} LANGUAGES CXX)

option(CLSWEEP_TESTS "Build the unit tests and the benchmarks' drivers" OFF)
option(CLSWEEP_FUZZ "Build the libFuzzer targets, with sanitizers (needs Clang)" OFF)
option(CLSWEEP_FOR_A_BOARD "Link all libraries into the programs but the C library and OpenCL" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
# Most of a file's build goes into the libraries' headers, so each target is compiled as one.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile each target's sources together")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)  # libclsweep is made of the same layers as the host.
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)

# Without contraction, generators and references give the same bits on every processor.
add_compile_options(-Wall -Wextra -Wshadow -ffp-contract=off -fno-semantic-interposition)
if(CLSWEEP_FUZZ)
  add_compile_options(-g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

if(CMAKE_SIZEOF_VOID_P EQUAL 4)
  add_compile_definitions(_FILE_OFFSET_BITS=64)
  add_compile_options(-Wno-psabi)
endif()
if(CLSWEEP_FOR_A_BOARD)
  set(CMAKE_FIND_LIBRARY_SUFFIXES .a .so)
  add_link_options(-static-libstdc++ -static-libgcc LINKER:--as-needed)
endif()

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

add_subdirectory(host)
add_subdirectory(csr_gen)

# These targets only steer, so optimizing them would cost the build more than it saves any run.
foreach(target clsweep_worker clsweep_sweep clsweep-host csr_gen)
  target_compile_options(${target} PRIVATE -Og $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
endforeach()

if(CLSWEEP_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
  add_subdirectory(benchmarks/peers)
endif()
if(CLSWEEP_FUZZ)
  add_subdirectory(tests/fuzz)
endif()

include(host/unity.cmake)
separate_clashing_files(${PROJECT_SOURCE_DIR})

if(SKBUILD)
  install(DIRECTORY kernels benchmarks/devices benchmarks/suites DESTINATION clsweep)
endif()
