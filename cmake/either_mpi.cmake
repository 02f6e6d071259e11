# The portable package has all that uses MPI twice, once for each family, and chooses when it runs.
if(NOT ranksight_mpi_families STREQUAL "mpich;openmpi")
  message(FATAL_ERROR "The portable package is built against Debian's libmpich-dev and libopenmpi-dev. Install both")
endif()

foreach(family IN LISTS ranksight_mpi_families)
  add_library(ranksight_${family} INTERFACE)
  target_include_directories(ranksight_${family} SYSTEM INTERFACE ${ranksight_${family}_headers})
  target_compile_definitions(ranksight_${family} INTERFACE MPICH_SKIP_MPICXX OMPI_SKIP_MPICXX)
endforeach()

# bin/NAME starts lib/ranksight/FAMILY/NAME. Debian's MPI serves the linker alone, and is then struck from the program.
function(either_mpi_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  set(mpich_library libmpich.so.12)
  set(openmpi_library libmpi.so.40)
  foreach(family IN LISTS ranksight_mpi_families)
    set(target ${name}-${family})
    file(GLOB mpi /usr/lib/*-linux-gnu/${${family}_library})
    add_executable(${target} ${arg_SOURCES})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name}
                                               RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/ranksight/${family})
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
    target_link_libraries(${target} PRIVATE ${arg_LIBRARIES} ranksight_${family})
    target_link_options(${target} PRIVATE LINKER:--allow-shlib-undefined,--no-as-needed,${mpi},--as-needed)
    add_custom_command(TARGET ${target} POST_BUILD
                       COMMAND patchelf --remove-needed ${${family}_library} $<TARGET_FILE:${target}>)
    install(TARGETS ${target} DESTINATION lib/ranksight/${family})
  endforeach()
  install(PROGRAMS $<TARGET_FILE:mpi_starter> DESTINATION bin RENAME ${name})
endfunction()
