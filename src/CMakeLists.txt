# Users put these on their path by choice, since today's hpcviewer starts an unrelated hpcserver.
set(stand_ins libexec/ranksight)

# Each folder is a library, and its own CMakeLists.txt says what it uses.
file(GLOB_RECURSE lists CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CMakeLists.txt)
list(FILTER lists EXCLUDE REGEX "^(probe/|CMakeLists)")
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
