# SPDX-License-Identifier: BSD-3-Clause
cmake_minimum_required(VERSION 3.22)
project(cg LANGUAGES CXX)

find_package(clsweep REQUIRED)

add_executable(cg main.cpp)
target_compile_features(cg PRIVATE cxx_std_20)
target_compile_definitions(cg PRIVATE CL_HPP_ENABLE_EXCEPTIONS CL_HPP_MINIMUM_OPENCL_VERSION=120
  CL_HPP_TARGET_OPENCL_VERSION=120)
target_link_libraries(cg PRIVATE clsweep::clsweep)
