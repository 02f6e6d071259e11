ranksight_folder(USES analysis base engine read/hpctoolkit render)
ranksight_program(hpcserver main.cpp ${stand_ins})
target_compile_definitions(hpcserver PRIVATE RANKSIGHT_VERSION="${PROJECT_VERSION}")
