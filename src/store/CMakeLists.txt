ranksight_folder(USES base fabric graph model team LIBRARIES PkgConfig::zstd)
