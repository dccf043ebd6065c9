# SPDX-License-Identifier: BSD-3-Clause
find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(clsweep_arrays STATIC ${sources})
target_link_libraries(clsweep_arrays
  PUBLIC clsweep_support PRIVATE LibArchive::LibArchive ZLIB::ZLIB)
if(CLSWEEP_FOR_A_BOARD)  # A static libarchive brings none of the libraries that it calls.
  target_link_libraries(clsweep_arrays PRIVATE
    -Wl,-Bstatic nettle acl lzma zstd lz4 bz2 z -Wl,-Bdynamic)
  # Nothing here writes the format xar, which would bring libxml2 and all of ICU.
  target_link_options(clsweep_arrays INTERFACE LINKER:--defsym=archive_write_set_format_xar=0)
endif()
