# SPDX-License-Identifier: BSD-3-Clause
add_library(clsweep SHARED clsweep.cpp given_csr.cpp handle.cpp kept_process.cpp problem.cpp)
target_link_libraries(clsweep PRIVATE clsweep_runtime ${CMAKE_DL_LIBS} PUBLIC OpenCL::OpenCL)
target_include_directories(clsweep
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<INSTALL_INTERFACE:include>)
# It shows only the C API, so that its C++ cannot clash with a program's.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(clsweep PRIVATE LINKER:--version-script=${exports})
set_target_properties(clsweep PROPERTIES LINK_DEPENDS ${exports} PUBLIC_HEADER clsweep.h)
# The library finds its default designs beside itself.
set(designs ${PROJECT_SOURCE_DIR}/default-designs)
file(CREATE_LINK ${designs} ${CMAKE_CURRENT_BINARY_DIR}/clsweep-designs SYMBOLIC)

if(SKBUILD)
  install(DIRECTORY ${designs}/ DESTINATION clsweep/clsweep-designs)
  install(TARGETS clsweep LIBRARY DESTINATION clsweep PUBLIC_HEADER DESTINATION clsweep)
  return()
endif()

include(CMakePackageConfigHelpers)
set_target_properties(clsweep PROPERTIES SOVERSION 0)
write_basic_package_version_file(clsweep-config-version.cmake COMPATIBILITY AnyNewerVersion)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
install(TARGETS clsweep EXPORT clsweep-targets LIBRARY DESTINATION lib PUBLIC_HEADER DESTINATION include)
install(EXPORT clsweep-targets NAMESPACE clsweep:: DESTINATION lib/cmake/clsweep)
install(FILES clsweep-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/clsweep-config-version.cmake
  DESTINATION lib/cmake/clsweep)
install(DIRECTORY ${designs}/ DESTINATION lib/clsweep-designs)
configure_file(clsweep.pc.in clsweep.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/clsweep.pc DESTINATION lib/pkgconfig)
