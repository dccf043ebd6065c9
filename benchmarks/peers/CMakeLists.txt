# SPDX-License-Identifier: BSD-3-Clause
add_executable(read_speed read_speed.cpp)
target_link_libraries(read_speed PRIVATE clsweep_sparse)
add_executable(solver_speed solver_speed.cpp)
target_include_directories(solver_speed PRIVATE ${PROJECT_SOURCE_DIR}/examples/cg)
target_link_libraries(solver_speed PRIVATE clsweep clsweep_baselines clsweep_sparse)
