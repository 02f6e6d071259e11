option(RANKSIGHT_TESTS "Configure the tests, which the target `tests` builds" ON)
option(RANKSIGHT_OTF2 "Read OTF2 archives if libotf2 is found" ON)
option(RANKSIGHT_MPI "Build what needs an MPI if one is found" ON)
option(RANKSIGHT_WERROR "Treat compiler warnings as errors" OFF)
option(RANKSIGHT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(RANKSIGHT_FUZZ "Build the libFuzzer targets, which needs clang" OFF)
option(RANKSIGHT_PORTABLE "Build for the tarball that packaging/portable makes" OFF)

# Files that are compiled together share the cost of their headers. More would make an edit slow to try.
option(CMAKE_UNITY_BUILD "Compile several files as one" ON)
set(RANKSIGHT_BATCH 3 CACHE STRING "How many files of a folder are compiled as one; 0 for all")
set(CMAKE_UNITY_BUILD_BATCH_SIZE ${RANKSIGHT_BATCH})

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
include(GNUInstallDirs)

find_program(CCACHE ccache)
if(CCACHE)
  # With paths made relative, checkouts in different folders share their results.
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${CCACHE})
endif()

add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wconversion>")
# gcc 12 sees overlapping copies in std::string's operator+ that cannot happen (gcc bug 105329).
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict>)
if(RANKSIGHT_WERROR)
  add_compile_options($<$<COMPILE_LANGUAGE:C,CXX>:-Werror>)
endif()
if(RANKSIGHT_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()
if(CMAKE_UNITY_BUILD)
  # Unity files include sources by their full paths, which __FILE__ would carry into ccache's keys.
  add_compile_options($<$<COMPILE_LANGUAGE:C,CXX>:-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=>)
  # gcc takes an included source for a header, whose classes should not use its anonymous namespace.
  add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
endif()
if(RANKSIGHT_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
