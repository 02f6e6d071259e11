ranksight_folder(USES base read read/gpu_job LIBRARIES PkgConfig::sqlite)
