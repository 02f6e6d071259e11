ranksight_folder(USES analysis base read read/hpctoolkit render store)
ranksight_program(hpcserver main.cpp ${stand_ins})
target_compile_definitions(hpcserver PRIVATE RANKSIGHT_VERSION="${PROJECT_VERSION}")
