# SPDX-License-Identifier: BSD-3-Clause
# A unity build would fail on two files with the same private name, so the second file is compiled
# by itself.

# Lists what a source declares in its unnamed namespace. clang-format starts each such line.
function(list_private_names source out)
  file(READ ${source} text)
  string(REGEX MATCH "\nnamespace {\n.*\n}  // namespace\n" text "${text}")
  string(REGEX REPLACE "[][;({=]| final| :" "(" text "${text}")
  string(REGEX MATCHALL "\n[A-Za-z][^\n(]* [A-Za-z_0-9]+ ?\\(" heads "${text}")
  list(FILTER heads EXCLUDE REGEX "^\n(template|namespace) ")
  list(TRANSFORM heads REPLACE ".* ([A-Za-z_0-9]+) ?\\($" "\\1")
  set(${out} ${heads} PARENT_SCOPE)
endfunction()

function(separate_clashing_files_of target)
  get_target_property(sources ${target} SOURCES)
  get_target_property(folder ${target} SOURCE_DIR)
  set(taken "")
  foreach(source ${sources})
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
    list_private_names(${source} names)
    foreach(name ${names})
      if(name IN_LIST taken)
        message(VERBOSE "${source} is compiled by itself, for its ${name}")
        set_source_files_properties(${source} TARGET_DIRECTORY ${target}
          PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
      endif()
    endforeach()
    list(APPEND taken ${names})
  endforeach()
endfunction()

function(separate_clashing_files folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target ${targets})
    separate_clashing_files_of(${target})
  endforeach()
  get_directory_property(folders DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(each ${folders})
    separate_clashing_files(${each})
  endforeach()
endfunction()
