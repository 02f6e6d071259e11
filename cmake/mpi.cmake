# The target ranksight_mpi exists if an MPI does. Name another with -DMPI_C_COMPILER=mpicc.openmpi.
if(NOT RANKSIGHT_MPI)
  return()
endif()

# On Debian, installing a second MPI changes what plain mpicc is. A site's module has no suffix, and comes first.
find_program(plain_mpicc mpicc NO_CACHE)
if(NOT DEFINED MPI_C_COMPILER AND plain_mpicc STREQUAL /usr/bin/mpicc AND EXISTS /usr/bin/mpicc.mpich)
  set(MPI_C_COMPILER /usr/bin/mpicc.mpich CACHE FILEPATH "")
endif()
if(MPI_C_COMPILER MATCHES "mpicc(\\.[a-z]+)$")
  set(MPI_EXECUTABLE_SUFFIX ${CMAKE_MATCH_1})
endif()

find_package(MPI COMPONENTS C)
if(NOT MPI_C_FOUND)
  message(WARNING "No MPI was found, so this build leaves out the programs and libraries that need one")
  return()
endif()
add_library(ranksight_mpi INTERFACE)
target_link_libraries(ranksight_mpi INTERFACE MPI::MPI_C)
target_compile_definitions(ranksight_mpi INTERFACE MPICH_SKIP_MPICXX OMPI_SKIP_MPICXX)
