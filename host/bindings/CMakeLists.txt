# SPDX-License-Identifier: BSD-3-Clause
# The host's functions for the Python package. Only that package calls this library.
add_library(clsweep_host MODULE bindings.cpp)
target_link_libraries(clsweep_host PRIVATE clsweep_cases clsweep_results)
target_link_options(clsweep_host PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
install(TARGETS clsweep_host LIBRARY DESTINATION $<IF:$<BOOL:${SKBUILD}>,clsweep,lib>)
