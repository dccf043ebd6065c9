# SPDX-License-Identifier: BSD-3-Clause
# This library is loaded into other people's programs. So it links no OpenCL loader and no part of
# the host, and hides its own copy of the C++ library, which may differ from the program's.
add_library(clsweep_capture MODULE arguments.cpp entry_points.cpp hooks.cpp recording.cpp)
expose_folder(clsweep_capture capture)
target_include_directories(clsweep_capture PRIVATE ${OpenCL_INCLUDE_DIRS})
target_compile_options(clsweep_capture PRIVATE -Og)
target_link_libraries(clsweep_capture PRIVATE nlohmann_json::nlohmann_json Threads::Threads
  ${CMAKE_DL_LIBS})
target_link_options(clsweep_capture PRIVATE -static-libstdc++ -static-libgcc LINKER:-z,nodelete
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
install(TARGETS clsweep_capture LIBRARY DESTINATION $<IF:$<BOOL:${SKBUILD}>,clsweep,lib>)
