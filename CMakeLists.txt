cmake_minimum_required(VERSION 3.25)
project(ranksight VERSION 0.1.0 LANGUAGES C CXX)

include(cmake/settings.cmake)
include(cmake/dependencies.cmake)
include(cmake/otf2.cmake)
include(cmake/layers.cmake)

add_subdirectory(src)
add_subdirectory(bench)
if(RANKSIGHT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
