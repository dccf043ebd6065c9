# SPDX-License-Identifier: BSD-3-Clause
# A folder of kernels/ with an operands.json is a built-in operation. This writes the lists of them
# that model/interface.cpp and operations/registry.cpp include, so that no source names them all.
set(CLSWEEP_BUILT_IN_DIR ${PROJECT_BINARY_DIR}/built_in)

file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*/operands.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
foreach(file ${files})
  cmake_path(GET file PARENT_PATH folder)
  cmake_path(GET folder FILENAME name)
  file(READ ${file} operands)
  string(APPEND interfaces "{\"${name}\", R\"(${operands})\"},\n")
  string(APPEND declarations "extern const Operation ${name};\n")
  string(APPEND operations "{\"${name}\", &${name}},\n")
endforeach()

# The table of columns lies in the Python package, which reads it too.
set(table ${PROJECT_SOURCE_DIR}/scripts/clsweep/support/columns.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table})
file(READ ${table} columns)
set(columns "R\"(${columns})\"")

foreach(list interfaces declarations operations columns)
  file(CONFIGURE OUTPUT ${CLSWEEP_BUILT_IN_DIR}/built_in_${list}.inc CONTENT "${${list}}" @ONLY)
endforeach()
