# SPDX-License-Identifier: LGPL-2.1-only
# The writers sit beside the readers of their formats, but only csr_gen calls them.
set(writer_sources write.cpp write_format.cpp write_text_stream.cpp write_zip.cpp)
list(TRANSFORM writer_sources PREPEND ${PROJECT_SOURCE_DIR}/host/sparse/)
add_library(clsweep_writers STATIC ${writer_sources})
target_link_libraries(clsweep_writers PUBLIC clsweep_sparse)

add_library(clsweep_generators STATIC
  column_sampler.cpp rmat.cpp rows.cpp scattered.cpp structured.cpp)
target_include_directories(clsweep_generators PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(clsweep_generators PUBLIC clsweep_sparse clsweep_writers)

add_executable(csr_gen command_line.cpp kinds.cpp main.cpp values.cpp)
target_link_libraries(csr_gen PRIVATE clsweep_generators CLI11::CLI11)

if(SKBUILD)
  install(TARGETS csr_gen DESTINATION ${SKBUILD_SCRIPTS_DIR})
else()
  install(TARGETS csr_gen DESTINATION bin)
endif()
