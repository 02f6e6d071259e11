if(NOT TARGET ranksight_mpi)
  return()
endif()

ranksight_folder(USES apps/cli base probe team LIBRARIES ranksight_mpi)
ranksight_program(ranksight-mpi main.cpp bin)
target_link_libraries(ranksight-mpi PRIVATE ranksight_mpi)
