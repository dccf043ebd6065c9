# SPDX-License-Identifier: LGPL-2.1-only
add_library(clsweep_generators STATIC
  column_sampler.cpp rmat.cpp rows.cpp scattered.cpp structured.cpp)
target_include_directories(clsweep_generators PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(clsweep_generators PUBLIC clsweep_sparse)

add_executable(csr_gen command_line.cpp kinds.cpp main.cpp)
target_link_libraries(csr_gen PRIVATE clsweep_generators CLI11::CLI11)

if(SKBUILD)
  install(TARGETS csr_gen DESTINATION ${SKBUILD_SCRIPTS_DIR})
else()
  install(TARGETS csr_gen DESTINATION bin)
endif()
