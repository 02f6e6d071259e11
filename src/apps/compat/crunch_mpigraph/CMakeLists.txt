ranksight_folder(USES base engine fabric read/mpigraph render views)
ranksight_program(crunch_mpiGraph main.cpp ${stand_ins})
