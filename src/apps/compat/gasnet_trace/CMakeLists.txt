ranksight_folder(USES analysis base engine model read read/gasnet render)
ranksight_program(gasnet_trace gasnet_main.cpp ${stand_ins})
ranksight_program(upc_trace upc_main.cpp ${stand_ins})
