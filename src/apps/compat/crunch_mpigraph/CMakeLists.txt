ranksight_folder(USES base fabric guard read read/mpigraph render verdict views)
ranksight_program(crunch_mpiGraph main.cpp ${stand_ins})
