# What runs inside users' jobs. It needs no library but the compiler's and MPI, so it also builds alone:
#   cmake -S src/probe -B build-probe -DMPI_C_COMPILER=mpicc
cmake_minimum_required(VERSION 3.25)
cmake_path(SET ranksight_root NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../..)
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  include(${ranksight_root}/cmake/version.cmake)
  project(ranksight VERSION ${ranksight_version} LANGUAGES C CXX)
  include(${ranksight_root}/cmake/settings.cmake)
  include(${ranksight_root}/cmake/mpi.cmake)
  include(${ranksight_root}/cmake/folders.cmake)
endif()

# Users' programs are not built with sanitizers.
foreach(kind COMPILE LINK)
  get_directory_property(options ${kind}_OPTIONS)
  list(FILTER options EXCLUDE REGEX "sanitize|ASSERTIONS")
  set_directory_properties(PROPERTIES ${kind}_OPTIONS "${options}")
endforeach()
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fno-plt>)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
include_directories(${ranksight_root}src ${ranksight_root}include)
find_package(Threads REQUIRED)

function(probe_objects name)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  add_library(${name} OBJECT ${sources})
endfunction()

# The report's page is made with it too.
probe_objects(probe_page page)
block()
  set(library probe_page)
  ranksight_embed(probe/page/assets.hpp page_style page/page.css)
  ranksight_embed(probe/page/assets.hpp page_script page/page.js)
endblock()

probe_objects(probe_journal journal)
probe_objects(probe_timers timers tables interface)
set(timer_objects $<TARGET_OBJECTS:probe_page> $<TARGET_OBJECTS:probe_journal> $<TARGET_OBJECTS:probe_timers>)

include(CheckLanguage)
check_language(Fortran)
if(CMAKE_Fortran_COMPILER)
  enable_language(Fortran)
  add_library(probe_fortran OBJECT fortran/ranksight.f90)
  set_target_properties(probe_fortran PROPERTIES Fortran_MODULE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
  list(APPEND timer_objects $<TARGET_OBJECTS:probe_fortran>)
  install(FILES ${PROJECT_BINARY_DIR}/include/ranksight.mod DESTINATION include)
endif()

# ranksight::NAME is the shared library libFILE, and ranksight::NAME_static the static one.
function(timer_libraries name file teams)
  list(TRANSFORM teams REPLACE "(.+)" "$<TARGET_OBJECTS:\\1>")
  foreach(kind SHARED STATIC)
    set(target ${name})
    if(kind STREQUAL STATIC)
      set(target ${name}_static)
    endif()
    add_library(${target} ${kind} ${timer_objects} ${teams})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${file} SOVERSION 0 LINKER_LANGUAGE CXX)
    target_include_directories(${target} INTERFACE $<INSTALL_INTERFACE:include> $<BUILD_INTERFACE:${ranksight_root}include>)
    target_link_libraries(${target} PRIVATE stdc++ m pthread ${CMAKE_DL_LIBS} PUBLIC ${ARGN})
    install(TARGETS ${target} EXPORT ${name} LIBRARY DESTINATION lib ARCHIVE DESTINATION lib)
  endforeach()
  install(EXPORT ${name} NAMESPACE ranksight:: DESTINATION lib/cmake/ranksight)
  configure_file(${ranksight_root}cmake/ranksight.pc.in ${file}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${file}.pc DESTINATION lib/pkgconfig)
endfunction()

probe_objects(probe_alone alone)
timer_libraries(timers ranksight probe_alone)

# Every build has these targets, so that lint sees their sources.
add_library(probe_either_mpi OBJECT EXCLUDE_FROM_ALL either_mpi/team.cpp)
add_executable(mpi_starter either_mpi/starter.cpp)
set_target_properties(mpi_starter PROPERTIES EXCLUDE_FROM_ALL $<NOT:$<BOOL:${RANKSIGHT_PORTABLE}>>)
target_link_libraries(mpi_starter PRIVATE ${CMAKE_DL_LIBS})

file(GLOB fabric_sources CONFIGURE_DEPENDS fabric/*.cpp)
if(TARGET ranksight_mpi)
  probe_objects(probe_together together)
  target_compile_definitions(probe_together PRIVATE RANKSIGHT_TIMERS=own_timers)
  target_link_libraries(probe_together PRIVATE ranksight_mpi)
  timer_libraries(timers_mpi ranksight-mpi probe_together MPI::MPI_C)

  add_executable(ranksight-fabric ${fabric_sources})
  target_link_libraries(ranksight-fabric PRIVATE ranksight_mpi)
  install(TARGETS ranksight-fabric)

  add_library(probe_recorder_name OBJECT EXCLUDE_FROM_ALL own_mpi/recorder_name.cpp)
  target_link_libraries(probe_recorder_name PRIVATE ranksight_mpi)
elseif(RANKSIGHT_PORTABLE)
  foreach(family IN LISTS ranksight_mpi_families)
    add_library(probe_${family} OBJECT together/mpi_team.cpp)
    target_compile_definitions(probe_${family} PRIVATE RANKSIGHT_TIMERS=${family}_timers)
    target_link_libraries(probe_${family} PRIVATE ranksight_${family})
  endforeach()
  timer_libraries(timers_mpi ranksight-mpi "probe_either_mpi;probe_mpich;probe_openmpi" $<INSTALL_INTERFACE:MPI::MPI_C>)
  either_mpi_program(ranksight-fabric SOURCES ${fabric_sources})
endif()

# A plug-in in lib/ranksight, where `ranksight record` looks. It needs only the C library: a shared C++ library would
# take the place of the job's own. Without exceptions of its own, it leaves the job's to the job's unwinder.
function(probe_module name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp ${ARGN})
  add_library(${name} MODULE ${sources})
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/plugin.map)
  set_target_properties(${name} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/ranksight
                                           LINK_DEPENDS ${exports})
  target_compile_options(${name} PRIVATE -O2 -fno-exceptions -fasynchronous-unwind-tables)
  target_link_options(${name} PRIVATE -static-libstdc++ -static-libgcc
                      LINKER:--version-script=${exports},--hash-style=both,--gc-sections,--as-needed,-z,defs)
  target_link_libraries(${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  install(TARGETS ${name} LIBRARY DESTINATION lib/ranksight)
endfunction()

probe_module(preload preload journal/*.cpp stacks/*.cpp watch/*.cpp)
foreach(family IN LISTS ranksight_mpi_families)
  probe_module(recorder-${family} recorder journal/gauges.cpp journal/launch.cpp)
  target_include_directories(recorder-${family} SYSTEM PRIVATE ${ranksight_${family}_headers})
  # Wide loads of what was just stored word by word would stall.
  target_compile_options(recorder-${family} PRIVATE -fno-tree-vectorize)
  target_compile_definitions(recorder-${family} PRIVATE MPICH_SKIP_MPICXX OMPI_SKIP_MPICXX)
endforeach()

include(CMakePackageConfigHelpers)
write_basic_package_version_file(ranksight-config-version.cmake COMPATIBILITY AnyNewerVersion)
configure_file(${ranksight_root}cmake/ranksight-config.cmake.in ranksight-config.cmake @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/ranksight-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/ranksight-config-version.cmake
        DESTINATION lib/cmake/ranksight)
install(DIRECTORY ${ranksight_root}include/ranksight DESTINATION include)
install(DIRECTORY fortran DESTINATION share/ranksight)

# What builds the recorder for a site's own MPI.
install(PROGRAMS own_mpi/build_recorder.sh DESTINATION bin RENAME ranksight-build-recorder)
install(DIRECTORY journal own_mpi preload recorder stacks DESTINATION share/ranksight/probe FILES_MATCHING PATTERN *.?pp)
install(FILES layout.hpp mpi_identity.hpp plugin.map word.hpp DESTINATION share/ranksight/probe)
